//! Cuts a result into parts that the page can parse in separate frames. A long diff is megabytes of JSON.

use serde_json::{Value, json};

const ITEMS_IN_PART: usize = 2000;

/// JSON texts: first the value with each long array cut short, then `[path, items]` for each piece to append, in order.
pub(super) fn of(mut value: Value) -> Vec<String> {
    let mut pieces = Vec::new();
    cut(&mut value, &mut Vec::new(), &mut pieces);
    [value.to_string()].into_iter().chain(pieces).collect()
}

fn cut(value: &mut Value, path: &mut Vec<Value>, pieces: &mut Vec<String>) {
    // The pieces of an array come before those of the arrays inside it.
    let own = pieces.len();
    let mut descend = |step: Value, inner: &mut Value| {
        path.push(step);
        cut(inner, path, pieces);
        path.pop();
    };
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| descend(name.as_str().into(), field)),
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| descend(index.into(), item));
            let rest = items.split_off(items.len().min(ITEMS_IN_PART));
            pieces.splice(own..own, rest.chunks(ITEMS_IN_PART).map(|items| json!([path, items]).to_string()));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_add_up_to_the_value_also_with_a_long_array_in_a_later_piece_of_another() {
        let mut sections = vec![json!("same"); 4500];
        sections[4100] = json!({ "lines": (0..2001).collect::<Vec<_>>() });
        let whole = json!({ "diff": { "sections": sections } });
        let parts = of(whole.clone());
        let mut joined: Value = parts[0].parse().unwrap();
        for part in &parts[1..] {
            let (path, items): (Vec<Value>, Vec<Value>) = serde_json::from_str(part).unwrap();
            let pointer: String = path.iter().map(|step| format!("/{}", step.to_string().trim_matches('"'))).collect();
            joined.pointer_mut(&pointer).unwrap().as_array_mut().unwrap().extend(items);
        }
        assert_eq!((parts.len(), joined), (4, whole));
    }
}
