use super::*;

fn cast(text: &str) -> Cast {
    Cast::of(&Manuscript::from_text("story.md", text).unwrap(), &[])
}

fn speakers(text: &str) -> Vec<String> {
    let cast = cast(text);
    cast.speakers.iter().flatten().map(|&who| cast.name(who).to_owned()).collect()
}

#[test]
fn the_forms_of_a_name_are_one_character_and_a_shared_surname_is_not() {
    let cast =
        cast("Elizabeth Marsh met Tom Marsh. \"Hello, Lizzy,\" said Mr. Marsh. Then Mrs Marsh and Tom left for Hull.");
    let who = |name| cast.named(name).unwrap();
    assert_eq!([who("Lizzy"), who("Mrs. Marsh")], [who("Elizabeth Marsh"); 2]);
    assert_eq!([who("Tom"), who("Mr Marsh")], [who("Tom Marsh"); 2]);
    assert_ne!(who("Tom"), who("Lizzy"));
    assert_eq!(cast.named("Hull"), None);
}

#[test]
fn names_may_be_in_any_script() {
    assert_eq!(speakers("\"Yes,\" said Дмитрий.\n\n\"No,\" said 美玲."), ["Дмитрий", "美玲"]);
}

#[test]
fn speakers_take_turns_and_pronouns_go_by_sex() {
    let text =
        "Anna found Peter in the yard.\n\n\"Late,\" she said.\n\n\"I know,\" he said.\n\n\"Why?\"\n\n\"The bus.\"";
    assert_eq!(speakers(text), ["Anna", "Peter", "Anna", "Peter"]);
}

#[test]
fn i_is_the_narrator_of_the_chapter() {
    let text = "# Ruth\n\nI let Owen in.\n\n\"Sit,\" I said.\n\n# Owen\n\nI thanked Ruth.\n\n\"No,\" I said.";
    assert_eq!(speakers(text), ["Ruth", "Owen"]);
    assert_eq!(speakers("I sat down.\n\n\"Tea, Harriet?\" said Owen.\n\n\"Please,\" I said."), ["Owen", "Harriet"]);
}

#[test]
fn everyone_is_nobody() {
    let story = Manuscript::from_text("story.md", "Everyone left.").unwrap();
    assert_eq!(Cast::of(&story, &["Everyone"]).resolve("Everyone", 0, &story.sentences[0], 0), None);
}
