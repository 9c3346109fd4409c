use super::{comments, family_tree, terms};
use crate::checks::testing;
use crate::formats::archive::Archive;
use crate::formats::docx;

#[test]
fn a_story_that_is_no_word_file_is_set_out_with_each_comment_on_its_sentence() {
    let story = testing::story(&testing::checker(), "It rained on Tom & Zoë.\nThe <end> came.");
    let comment = |sentence| comments::Comment { sentence, text: "A & B\u{7}".into() };
    let bytes = comments::write(&story, vec![comment(1), comment(0), comment(1)], "\"Ed\"").unwrap();
    let mut archive = Archive::new(Box::new(std::io::Cursor::new(bytes))).unwrap();
    let body = docx::read(&mut archive).unwrap();
    assert_eq!(body.document.text, "story\nIt rained on Tom & Zoë.\nThe <end> came.\n");
    let second = body.xml.split_once("<w:commentRangeStart w:id=\"2\"/>").unwrap().1;
    assert!(
        second.starts_with("<w:r><w:t xml:space=\"preserve\">The &lt;end&gt; came.</w:t></w:r><w:commentRangeEnd"),
        "{second}"
    );
    let authors =
        crate::formats::xml::rows(&archive.text("word/comments.xml").unwrap(), "comment", ["author"]).unwrap();
    assert_eq!(authors, [["\"Ed\""]; 3]);
}

#[test]
fn places_terms_and_spellings_are_listed() {
    let text = "Katherine rode to Dunmarrow to-day in a grey coat.\nKatharine said that the Ember Guild would come today.\nA gray skarrowen saw a skarrowen.";
    let story = testing::story(&testing::checker(), text);
    let found = terms::of(&story, |word| word.len() > 8);
    assert_eq!(
        (Vec::from_iter(found.places.keys()), found.unusual.contains_key("skarrowen")),
        (vec![&"Dunmarrow".to_owned()], true)
    );
    let variants: Vec<Vec<&String>> = found.variants.iter().map(|group| group.keys().collect()).collect();
    assert_eq!(variants, [["gray", "grey"], ["to-day", "today"], ["Katharine", "Katherine"]]);
}

#[test]
fn elders_stand_above_the_young() {
    let told = "Tom was Ada's son. | world.kin('Tom', 'son', 'Ada')\nLucy was Tom's sister. | world.kin('Lucy', 'sister', 'Tom')";
    let families = serde_json::json!(family_tree::of(&testing::story(&testing::checker(), told)));
    let people = families[0]["people"].as_array().unwrap();
    assert!(
        people[0]["name"] == "Ada"
            && people[0]["y"].as_u64() < people[1]["y"].as_u64()
            && people[1]["y"] == people[2]["y"],
        "{families}"
    );
}
