//! `${name…}` and its operators.

use super::state::{ARGUMENTS, items};
use super::{Result, Shell};
use crate::glob;
use crate::mark::{self, GENERATED, ITEM, SOME_NAME, STAR, UNKNOWN};
use crate::syntax::{Parameter, Part};

/// A pattern is not tried on a longer value, since that takes quadratic time.
const MAX_TRIMMED: usize = 512;

pub struct Expansion {
    /// With [`ITEM`] between the items of a list.
    pub value: String,
    /// Whether it has quotes of its own, as in `${name:-"a b"}`.
    pub quoted: bool,
}

impl Shell<'_> {
    /// What `parameter` stands for. None for an empty list.
    pub(super) fn parameter(&mut self, parameter: &Parameter) -> Result<Option<Expansion>> {
        let Parameter { prefix, name, operator, .. } = *parameter;
        let index = self.expand_text(&parameter.index)?;
        let operand = self.expand_text(&parameter.operand)?;
        let name = if prefix == "!" { &self.variable(name) } else { name };
        let (whole, index) = match name.parse::<usize>() {
            Ok(number @ 1..) => (self.variable(ARGUMENTS), (number - 1).to_string()),
            _ if matches!(name, "@" | "*") => (self.variable(ARGUMENTS), name.to_owned()),
            _ => (self.lookup(name).unwrap_or_else(|| self.mark_of(name).into()), index),
        };
        self.budget.spend(whole.len())?;
        let value = self.select(whole, &index);
        if self.takes_operand(operator, &value) {
            if operator.ends_with('=') {
                let values =
                    [operand.clone()].into_iter().chain((!value.is_empty()).then_some(value));
                self.assign_any_of(name, values.collect())?;
            }
            let is_quoted = |part: &Part| matches!(part, Part::Quoted(_) | Part::Double(_));
            let quoted = !parameter.operand.is_empty() && parameter.operand.iter().all(is_quoted);
            return Ok(Some(Expansion { value: operand, quoted }));
        }
        let value = match operator {
            _ if prefix == "#" => GENERATED.into(),
            "" | ":-" | "-" | ":=" | "=" | ":+" | "+" | ":?" | "?" => value,
            ":" if index == "@" => slice_list(&value, &operand, name == "@"),
            _ => {
                self.budget.spend(value.len().min(MAX_TRIMMED).saturating_mul(operand.len()))?;
                let variable = || value.chars().find(|&c| mark::variable_of(c).is_some());
                transform(&value, operator, &operand)
                    .unwrap_or_else(|| variable().unwrap_or(UNKNOWN).into())
            }
        };
        Ok((index != "@" || !value.is_empty()).then_some(Expansion { value, quoted: false }))
    }

    /// The mark for the value of the variable `name`, which is not known.
    fn mark_of(&mut self, name: &str) -> char {
        let names = &mut self.analysis.unknown_variables;
        let index = names.iter().position(|it| it == name).unwrap_or(names.len());
        if index == names.len() && index < mark::MAX_VARIABLES {
            names.push(name.into());
        }
        mark::variable(index)
    }

    /// Whether a default or an alternative takes the place of `value`. Where that cannot be told,
    /// both are tried. An empty value may be an unset one.
    fn takes_operand(&mut self, operator: &str, value: &str) -> bool {
        match operator {
            ":-" | ":=" if value.is_empty() => true,
            ":-" | ":=" | "-" | "=" => mark::is_all_unknown(value) && self.choose(2) == 0,
            ":+" | "+" => !value.is_empty(),
            _ => false,
        }
    }

    /// The items of `whole` that `index` names.
    fn select(&mut self, whole: String, index: &str) -> String {
        if !whole.contains(ITEM) && (index.is_empty() || !mark::is_plain(&whole)) {
            return whole;
        }
        let items: Vec<_> = items(&whole).collect();
        let index = if index.is_empty() && whole.starts_with(ITEM) { "0" } else { index };
        match (index, index.parse::<usize>()) {
            ("" | "@", _) => items.join(&ITEM.to_string()),
            ("*", _) => items.join(" "),
            (_, Ok(at)) => items.get(at).copied().unwrap_or_default().into(),
            _ => items.get(self.choose(items.len())).copied().unwrap_or_default().into(),
        }
    }
}

/// `${list[@]:offset}`. A length is ignored, which only keeps more.
fn slice_list(list: &str, operand: &str, counts_from_one: bool) -> String {
    let offset = operand.split(':').next().and_then(|offset| offset.trim().parse::<usize>().ok());
    let skipped = offset.unwrap_or(0).saturating_sub(counts_from_one.into());
    match list.splitn(skipped.saturating_add(1), ITEM).nth(skipped) {
        None if list.contains(mark::is_unknown) => UNKNOWN.into(),
        rest => rest.unwrap_or_default().into(),
    }
}

fn transform(value: &str, operator: &str, operand: &str) -> Option<String> {
    if value.contains(mark::is_unknown) || value.len() > MAX_TRIMMED {
        return None;
    }
    let changed = match operator {
        "^^" => value.to_uppercase(),
        ",," => value.to_lowercase(),
        "^" | "," | "@" => value.to_owned(),
        ":" => {
            let (offset, length) = operand.split_once(':').unwrap_or((operand, "512"));
            let (offset, length) = (offset.trim().parse().ok()?, length.trim().parse().ok()?);
            value.chars().skip(offset).take(length).collect()
        }
        "/" | "//" => {
            let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
            (!old.is_empty() && !old.contains(['*', '?', '[', '#', '%'])).then_some(())?;
            value.replacen(old, new, if operator == "/" { 1 } else { usize::MAX })
        }
        _ => trim(value, operator, &mark::globbed(operand)).to_owned(),
    };
    // What is left of `*.zip` without its ending is some name, and not every name.
    let is_same_path = changed.trim_matches(['/', '.']) == value.trim_matches(['/', '.']);
    Some(if is_same_path { changed } else { changed.replace(STAR, &SOME_NAME.to_string()) })
}

fn trim<'v>(value: &'v str, operator: &str, pattern: &str) -> &'v str {
    let mut cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let starts = |(start, _): &(&str, &str)| glob::matches(pattern, start);
    let ends = |(_, end): &(&str, &str)| glob::matches(pattern, end);
    let kept = match operator {
        "#" => cuts.find(starts).map(|(_, end)| end),
        "##" => cuts.rfind(starts).map(|(_, end)| end),
        "%" => cuts.rfind(ends).map(|(start, _)| start),
        _ => cuts.find(ends).map(|(start, _)| start),
    };
    kept.unwrap_or(value)
}
