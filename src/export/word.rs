//! A new Word document of headings and paragraphs.

use crate::formats::xml::escaped;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;
use zip::{ZipWriter, result::ZipResult};

pub(super) const NAMESPACE: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
pub(super) const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
pub(super) const CONTENT: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml";
pub(super) const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
pub(super) const NO_RELATIONSHIPS: &str =
    r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"></Relationships>"#;

#[derive(Default)]
pub(super) struct Word(String);

impl Word {
    pub fn heading(&mut self, level: usize, text: &str) {
        self.0 += &format!(r#"<w:p><w:pPr><w:pStyle w:val="Heading{level}"/></w:pPr>{}</w:p>"#, run("", text));
    }

    /// `lead` is in bold.
    pub fn paragraph(&mut self, lead: &str, text: &str) {
        let lead = if lead.is_empty() { String::new() } else { run("<w:rPr><w:b/></w:rPr>", lead) };
        self.0 += &format!("<w:p>{lead}{}</w:p>", run("", text));
    }

    pub fn finish(self) -> ZipResult<Vec<u8>> {
        let heading = |(level, size): (usize, usize)| {
            format!(
                r#"<w:style w:type="paragraph" w:styleId="Heading{level}"><w:name w:val="heading {level}"/><w:qFormat/><w:pPr><w:keepNext/><w:spacing w:before="300"/><w:outlineLvl w:val="{}"/></w:pPr><w:rPr><w:b/><w:sz w:val="{size}"/></w:rPr></w:style>"#,
                level - 1
            )
        };
        let defaults = r#"<w:docDefaults><w:rPrDefault><w:rPr><w:sz w:val="22"/></w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:spacing w:after="100"/></w:pPr></w:pPrDefault></w:docDefaults>"#;
        let refers = |kind: &str, target: &str| {
            NO_RELATIONSHIPS.replace("</", &format!("{}</", relationship("r1", RELATIONS, kind, target)))
        };
        let types = format!(
            r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{}{}</Types>"#,
            content_type("word/document.xml", "document.main"),
            content_type("word/styles.xml", "styles"),
        );
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in [
            ("[Content_Types].xml", types),
            ("_rels/.rels", refers("officeDocument", "word/document.xml")),
            ("word/_rels/document.xml.rels", refers("styles", "styles.xml")),
            (
                "word/document.xml",
                format!(r#"<w:document xmlns:w="{NAMESPACE}"><w:body>{}</w:body></w:document>"#, self.0),
            ),
            (
                "word/styles.xml",
                format!(
                    r#"<w:styles xmlns:w="{NAMESPACE}">{defaults}{}</w:styles>"#,
                    [(1, 34), (2, 26)].map(heading).concat()
                ),
            ),
        ] {
            zip.start_file(name, SimpleFileOptions::default())?;
            write!(zip, "{DECLARATION}{xml}")?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

pub(super) fn run(properties: &str, text: &str) -> String {
    format!(r#"<w:r>{properties}<w:t xml:space="preserve">{}</w:t></w:r>"#, escaped(text))
}

pub(super) fn relationship(id: &str, family: &str, kind: &str, target: &str) -> String {
    format!(r#"<Relationship Id="{id}" Type="{family}/{kind}" Target="{target}"/>"#)
}

pub(super) fn content_type(part: &str, kind: &str) -> String {
    format!(r#"<Override PartName="/{}" ContentType="{CONTENT}.{kind}+xml"/>"#, escaped(part))
}
