//! Programs that only reshape their input, such as `tail -20`, and the options with which they do nothing else.

struct Filter {
    names: &'static [&'static str],
    /// Letters of options that stand alone.
    flags: &'static str,
    /// Letters of options that take a value, which is never a file.
    valued: &'static str,
    /// One that takes a value ends with `=`.
    long_options: &'static [&'static str],
    /// How many operands come before the first file.
    operands: usize,
}

const BARE: Filter = Filter { names: &[], flags: "", valued: "", long_options: &[], operands: 0 };

const FILTERS: [Filter; 8] = [
    Filter {
        names: &["head", "tail"],
        flags: "0123456789q",
        valued: "nc",
        long_options: &["lines=", "bytes="],
        ..BARE
    },
    Filter { names: &["wc"], flags: "lwcmL", long_options: &["lines", "words", "bytes", "chars"], ..BARE },
    Filter {
        names: &["grep", "egrep", "fgrep"],
        flags: "EFGPivwxcoqsnhHab",
        valued: "eABCm",
        long_options: &["color", "color=", "line-buffered", "ignore-case", "invert-match", "count", "extended-regexp"],
        operands: 1,
    },
    Filter { names: &["sort"], flags: "bdfghnruVs", valued: "kt", ..BARE },
    Filter { names: &["uniq"], flags: "cdui", ..BARE },
    Filter { names: &["cut"], flags: "s", valued: "bcdf", ..BARE },
    Filter { names: &["tr"], flags: "cds", operands: 2, ..BARE },
    Filter { names: &["cat"], flags: "nbsvetA", ..BARE },
];

/// Whether the command reads only its standard input and writes only its standard output.
pub(super) fn is_filter(words: &[&str]) -> bool {
    match words {
        ["sed", "-n", script] => script
            .strip_suffix('p')
            .is_some_and(|lines| lines.chars().all(|c| c.is_ascii_digit() || c == ',' || c == '$')),
        [program, arguments @ ..] => FILTERS.iter().any(|each| each.names.contains(program) && each.accepts(arguments)),
        [] => false,
    }
}

impl Filter {
    fn accepts(&self, arguments: &[&str]) -> bool {
        let mut operands = 0;
        let mut has_pattern_option = false;
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            if let Some(long) = argument.strip_prefix("--") {
                if !long.split_inclusive('=').next().is_some_and(|name| self.long_options.contains(&name)) {
                    return false;
                }
            } else if let Some(letters) = argument.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                let mut rest = letters.trim_start_matches(|letter| self.flags.contains(letter)).chars();
                let Some(letter) = rest.next() else { continue };
                let value = Some(rest.as_str()).filter(|value| !value.is_empty()).or_else(|| arguments.next().copied());
                // Some systems take whatever follows an operand for a file, and BSD's `grep -C` may take no value.
                let needs_number = operands > 0 || "ABCm".contains(letter);
                let is_safe = |value: &str| !needs_number || value.parse::<u32>().is_ok();
                if !self.valued.contains(letter) || !value.is_some_and(is_safe) {
                    return false;
                }
                has_pattern_option |= letter == 'e';
            } else {
                operands += 1;
            }
        }
        operands <= if has_pattern_option { 0 } else { self.operands }
    }
}
