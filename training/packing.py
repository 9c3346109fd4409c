"""Deals pieces into rows of one length, and runs the model on them."""

import torch
from torch import Tensor
from torch.nn import functional

from fit import DEVICE
from model import Reader
from rows import ROW, UNSCORED, Piece

Batch = dict[str, Tensor]


def pack(tasks: list[list[Piece]], rows: int, row_length: int = ROW) -> Batch:
    """Deal each task's pieces into rows. `task` numbers them; one that does not fit whole is left out."""
    fields = ["tokens", "positions", "prose", "branch", "targets", "sentences", "slips", "first", "task"]
    batch = {name: torch.full((rows, row_length), -1) for name in fields}
    batch["tokens"][:], batch["targets"][:] = 0, UNSCORED
    batch["first"][:] = batch["branch"][:] = torch.arange(row_length)
    used = [0] * rows
    for number, pieces in enumerate(tasks):
        for piece in pieces:
            length = len(piece.tokens)
            row = next((row for row in range(rows) if used[row] + length <= row_length), None)
            if row is None:
                left_out = batch["task"] == number
                batch["sentences"][left_out] = -1
                break
            start, used[row] = used[row], used[row] + length
            for name, values in {**vars(piece), "first": 0, "task": number}.items():
                shift = start if name in ("prose", "branch", "first") else 0
                batch[name][row, start : used[row]] = torch.tensor(values) + shift
    return batch


def states_of(reader: Reader, batch: Batch) -> Tensor:
    on = {
        name: batch[name].to(DEVICE, non_blocking=True) for name in ("tokens", "positions", "first", "prose", "branch")
    }
    at = torch.arange(batch["tokens"].shape[1], device=DEVICE)
    is_before = (at <= at[:, None]) & (at >= on["first"][..., None])
    sees = is_before & ((at < on["prose"][..., None]) | (at >= on["branch"][..., None]))
    return reader(on["tokens"], on["positions"], sees)


def writing_loss(reader: Reader, states: Tensor, batch: Batch, is_task: Tensor) -> Tensor:
    """Summed over the tokens that these tasks write."""
    places = (is_task & (batch["targets"] != UNSCORED)).flatten().nonzero()[:, 0]
    targets = batch["targets"].flatten()[places].to(DEVICE, non_blocking=True)
    logits = reader.logits(states[places.to(DEVICE, non_blocking=True)])
    return functional.cross_entropy(logits, targets, reduction="sum")
