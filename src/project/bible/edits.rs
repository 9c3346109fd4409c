//! The corrections that a front end makes for the writer, as they would type them.

use crate::manuscript::as_prose;
use crate::project::{list, set, tables};
use crate::{Error, Result};
use toml_edit::{ArrayOfTables, Item, Table, value};

pub(crate) enum Edit<'a> {
    Merge { name: &'a str, with: &'a str },
    Correct { name: &'a str, attribute: &'a str, quote: &'a str, value: &'a str },
}

fn text<'a>(table: &'a Table, key: &str) -> &'a str {
    table.get(key).and_then(Item::as_str).unwrap_or_default()
}

fn aliases(table: &Table) -> Vec<String> {
    let listed = table.get("aliases").and_then(Item::as_array).into_iter().flatten();
    listed.filter_map(|alias| Some(alias.as_str()?.to_owned())).collect()
}

fn named<'a>(characters: &'a mut ArrayOfTables, name: &str) -> Result<&'a mut Table> {
    let found = characters.iter_mut().find(|table| text(table, "name") == name.trim());
    found.ok_or_else(|| Error::Input(format!("There is no character called \"{name}\".")))
}

impl Edit<'_> {
    pub(super) fn apply(self, characters: &mut ArrayOfTables) -> Result<()> {
        match self {
            Self::Merge { name, with } if name == with.trim() => {
                Err(Error::Input("Choose another character to merge with.".into()))
            }
            Self::Merge { name, with } => {
                let lesser = named(characters, name)?;
                let mut names = [vec![name.to_owned()], aliases(lesser)].concat();
                // Its names are no longer the writer's own, or the two tables would both claim them.
                set(lesser, "read", list(&names));
                let chief = named(characters, with)?;
                names.splice(..0, aliases(chief));
                set(chief, "aliases", list(&names));
                Ok(())
            }
            Self::Correct { name, attribute, quote, value: corrected } => {
                let is_it = |fact: &&mut Table| {
                    text(fact, "attribute") == attribute && as_prose(text(fact, "quote")) == as_prose(quote)
                };
                let fact = tables(named(characters, name)?, "fact").iter_mut().find(is_it);
                let fact =
                    fact.ok_or_else(|| Error::Input("That fact is changed in the story bible's own file.".into()))?;
                set(fact, "value", value(corrected.trim()));
                Ok(())
            }
        }
    }
}
