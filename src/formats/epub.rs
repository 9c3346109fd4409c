//! An EPUB's pages, in the order of its spine.

use super::archive::{self, Archive};
use super::{Document, Parsed, Role, html, xml};
use std::collections::{HashMap, HashSet};

const LONGEST_MATTER: u64 = 4000;

pub(super) fn read(archive: &mut Archive) -> Parsed<Document> {
    let roots = xml::rows(&archive.text("META-INF/container.xml")?, "rootfile", ["full-path"])?;
    let [root] = roots.first().ok_or("is damaged: it names no package")?;
    let package = archive.text(root)?;
    let items = xml::rows(&package, "item", ["id", "href", "properties"])?;
    let by_id: HashMap<&String, (&String, &String)> = items.iter().map(|[id, href, more]| (id, (href, more))).collect();
    let guide = xml::rows(&package, "reference", ["type", "href"])?;
    // A reference to a place inside a page says nothing of the rest of it.
    let is_matter = |[kind, href]: &&[String; 2]| html::is_matter(kind) && !href.contains('#');
    let matter: HashSet<&String> = guide.iter().filter(is_matter).map(|[_, href]| href).collect();

    let mut pages = Vec::new();
    for [id, is_linear] in xml::rows(&package, "itemref", ["idref", "linear"])? {
        let (href, properties) = by_id.get(&id).ok_or_else(|| format!("is damaged: its page \"{id}\" is missing"))?;
        let page = archive::resolve(root, href);
        // A long page may go on from the title to the first chapter.
        let is_matter =
            matter.contains(href) && archive.zip.by_name(&page).is_ok_and(|file| file.size() < LONGEST_MATTER);
        if is_linear != "no" && !is_matter && !properties.split(' ').any(|property| property == "nav") {
            pages.push(page);
        }
    }
    archive.make_room(pages.iter().map(String::as_str))?;
    if archive.has("META-INF/encryption.xml") {
        let locked = xml::rows(&archive.text("META-INF/encryption.xml")?, "CipherReference", ["URI"])?;
        if locked.iter().any(|[part]| pages.contains(&archive::resolve("", part))) {
            return Err("is locked by DRM; use a copy without it".into());
        }
    }
    let mut document = Document::default();
    for page in pages {
        html::read(&archive.text(&page)?, &mut document)?;
        document.push("", Role::Break);
    }
    Ok(document)
}
