//! A JSON file as people write it: comments, trailing commas, any letter case in keys. Mistakes name their line.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions};

const MAX_BYTES: u64 = 4 << 20;
pub(super) const FENCE: &str = "```";

#[derive(Clone)]
pub(super) struct Document {
    pub path: PathBuf,
    pub text: String,
    pub has_bom: bool,
}

/// What is wrong, and the byte of the file where it is.
pub(super) struct Mistake {
    at: usize,
    pub message: String,
}

impl Mistake {
    pub fn new(place: &impl Ranged, message: impl Into<String>) -> Self {
        Self::at(place.start(), message)
    }

    pub fn at(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

impl Document {
    /// A missing file reads as an empty one.
    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display();
        // A project's file may be a link to anything, and opening a pipe would wait for ever.
        if path.exists() && !path.is_file() {
            return Err(format!("{name} is not a file."));
        }
        let mut bytes = Vec::new();
        match std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                return Err(format!("{name} cannot be read: {error}."));
            }
            _ => check_size(&name.to_string(), bytes.len())?,
        }
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => Ok(Self {
                path: path.into(),
                text: text.into(),
                has_bom: encoding_rs::Encoding::for_bom(&bytes).is_some(),
            }),
            _ => Err(format!("{name} is not UTF-8 text. Save it as UTF-8.")),
        }
    }

    /// The top-level object; `None` if the file holds nothing but comments.
    pub fn root(&self) -> Result<Option<Object<'_>>, String> {
        let parsed = jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &ParseOptions::default())
            .map_err(|error| self.describe(&self.bad_syntax(&error)))?;
        match parsed.value {
            None => Ok(None),
            Some(Value::Object(object)) => Ok(Some(object)),
            Some(other) => Err(self.describe(&Mistake::new(&other, "the file must hold one object in { }"))),
        }
    }

    /// Text from a README often comes with its fence, or without its outer braces.
    fn bad_syntax(&self, error: &ParseError) -> Mistake {
        let is_line_start =
            |at: &usize| self.text[..*at].trim_end_matches([' ', '\t']).chars().last().is_none_or(|it| it == '\n');
        match self.text.find(FENCE).filter(is_line_start) {
            Some(at) => {
                Mistake::at(at, format!("this is a Markdown code fence; remove each line that starts with {FENCE}"))
            }
            None if self.text.trim_start().starts_with('"') => Mistake::at(0, "the whole file must be inside { }"),
            None => Mistake::new(&error.range(), error.kind().to_string()),
        }
    }

    pub fn describe(&self, mistake: &Mistake) -> String {
        format!("{}: {}.", self.place(mistake.at), mistake.message)
    }

    /// The file and line of this byte.
    pub fn place(&self, at: usize) -> String {
        let line = self.text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
        format!("{}, line {line}", self.path.display())
    }
}

pub(super) fn check_size(name: &str, bytes: usize) -> Result<(), String> {
    let refusal = || format!("{name} is larger than {} MiB. Is it the right file?", MAX_BYTES >> 20);
    (bytes as u64 <= MAX_BYTES).then_some(()).ok_or_else(refusal)
}

/// Whether two names differ only in letter case, padding, `_` or `-`.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.trim().replace(['_', '-'], "").to_lowercase();
    letters(a) == letters(b)
}

/// An object's fields, read by type. `null` counts as absent.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub &'a Object<'a>);

impl<'a> Fields<'a> {
    pub fn of(value: &'a Value<'a>, what: &str) -> Result<Self, Mistake> {
        value.as_object().map(Self).ok_or_else(|| Mistake::new(value, format!("{what} must be an object in {{ }}")))
    }

    pub fn get(self, name: &str) -> Result<Option<&'a Value<'a>>, Mistake> {
        let mut found = self.0.properties.iter().filter(|property| same_name(property.name.as_str(), name));
        let first = found.next().map(|property| &property.value);
        match found.next() {
            Some(second) => Err(Mistake::new(second, format!("\"{name}\" is given twice; remove one"))),
            None => Ok(first.filter(|value| !matches!(value, Value::NullKeyword(_)))),
        }
    }

    pub fn text(self, name: &str) -> Result<Option<String>, Mistake> {
        self.get(name)?.map(|value| scalar(value, name)).transpose()
    }

    /// A name, command or address: padding is a slip, and nothing at all is the same as absent.
    pub fn word(self, name: &str) -> Result<Option<String>, Mistake> {
        Ok(self.text(name)?.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    pub fn switch(self, name: &str) -> Result<Option<bool>, Mistake> {
        self.choice(name, &[("true", true), ("false", false)])
    }

    pub fn choice<T: Copy>(self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, Mistake> {
        let Some(value) = self.get(name)? else { return Ok(None) };
        let text = scalar(value, name)?;
        if text.trim().is_empty() {
            return Ok(None);
        }
        choices.iter().find(|(word, _)| same_name(word, &text)).map(|(_, choice)| Some(*choice)).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            Mistake::new(value, format!("\"{name}\" must be {}, not \"{text}\"", words.join(" or ")))
        })
    }

    pub fn items(self, name: &str) -> Result<&'a [Value<'a>], Mistake> {
        match self.get(name)? {
            None => Ok(&[]),
            Some(Value::Array(array)) => Ok(&array.elements),
            Some(other) => Err(Mistake::new(other, format!("\"{name}\" must be a list in [ ]"))),
        }
    }

    pub fn texts(self, name: &str) -> Result<Vec<String>, Mistake> {
        self.items(name)?.iter().map(|item| scalar(item, name)).collect()
    }

    /// An object of texts. Its keys keep their letter case.
    pub fn table(self, name: &str) -> Result<BTreeMap<String, String>, Mistake> {
        let Some(value) = self.get(name)? else { return Ok(BTreeMap::new()) };
        let properties = &Self::of(value, &format!("\"{name}\""))?.0.properties;
        properties.iter().map(|field| Ok((field.name.as_str().into(), scalar(&field.value, name)?))).collect()
    }

    /// A mistake for each field that is not one of `known`.
    pub fn unknown(self, known: &[&str]) -> Vec<Mistake> {
        let is_known = |name: &str| name.starts_with('$') || known.iter().any(|each| same_name(each, name));
        let unknown = self.0.properties.iter().filter(|field| !is_known(field.name.as_str()));
        let message = |name: &str| format!("\"{name}\" is ignored; the settings here are {}", known.join(", "));
        unknown.map(|field| Mistake::new(field, message(field.name.as_str()))).collect()
    }
}

fn scalar(value: &Value, name: &str) -> Result<String, Mistake> {
    match value {
        Value::StringLit(text) => Ok(text.value.to_string()),
        Value::NumberLit(number) => Ok(number.value.into()),
        Value::BooleanLit(switch) => Ok(switch.value.to_string()),
        other => Err(Mistake::new(other, format!("\"{name}\" takes text in quotes here"))),
    }
}
