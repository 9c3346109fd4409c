"""Write the reference implementation's probabilities into pairs.json. Needs torch and transformers."""

import json
import tomllib
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

here = Path(__file__).parent
source = tomllib.loads((here / "../../nli_models/bart-large-mnli.toml").read_text())["source"]
tokenizer = AutoTokenizer.from_pretrained(source["repository"], revision=source["revision"])
model = AutoModelForSequenceClassification.from_pretrained(source["repository"], revision=source["revision"])
pairs = json.loads((here / "pairs.json").read_text())
for pair in pairs:
    with torch.no_grad():
        logits = model(**tokenizer(pair["premise"], pair["hypothesis"], return_tensors="pt")).logits[0]
    pair.update({model.config.id2label[index]: round(p, 4) for index, p in enumerate(logits.softmax(0).tolist())})
lines = ",\n".join(json.dumps(pair, ensure_ascii=False) for pair in pairs)
(here / "pairs.json").write_text(f"[\n{lines}\n]\n")
