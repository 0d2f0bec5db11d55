//! One file, from its text to JavaScript and a list of what it uses.

use std::collections::BTreeSet;
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use oxc_transformer::{TransformOptions, Transformer};

use super::rewrite::{Uses, rewrite};

/// The endings of the files that can be imported.
const CODE: [&str; 6] = ["ts", "mts", "cts", "js", "mjs", "cjs"];
const TEXT: [&str; 2] = ["txt", "md"];

#[derive(Debug, Default)]
pub(super) struct Transpiled {
    /// Its static imports have a [`placeholder`](super::rewrite::placeholder) for a specifier.
    pub code: String,
    pub is_commonjs: bool,
    pub uses: Uses,
    /// The names that an ES module exports itself.
    pub exports: BTreeSet<String>,
    /// See [`Unit::lines`](super::Unit::lines).
    pub lines: Vec<[u32; 3]>,
}

/// Whose code it is. Error messages never point into the runtime's, so it is minified and has no
/// line map.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Author {
    User,
    Runtime,
}

pub(super) fn is_importable(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    CODE.iter().chain(&TEXT).chain(&["json"]).any(|known| extension == *known)
}

/// Compiles the file that is to become `unit`. An error has the path and the line.
pub(super) fn transpile(
    unit: &str,
    path: &Path,
    text: &str,
    author: Author,
) -> Result<Transpiled, String> {
    let data = |value| Transpiled {
        code: format!("module.exports = {value};"),
        is_commonjs: true,
        ..<_>::default()
    };
    let literal = || serde_json::Value::from(text);
    let source_type = match path.extension().and_then(|it| it.to_str()).unwrap_or_default() {
        "json" => {
            return match serde_json::from_str::<serde::de::IgnoredAny>(text) {
                Ok(_) => Ok(data(format!("JSON.parse({})", literal()))),
                Err(error) => Err(format!("{error} (at {}:{})", path.display(), error.line())),
            };
        }
        extension if TEXT.contains(&extension) => return Ok(data(literal().to_string())),
        "mjs" => SourceType::mjs(),
        "cjs" => SourceType::cjs(),
        "js" => SourceType::unambiguous(),
        "cts" => SourceType::cjs().with_typescript(true),
        "mts" => SourceType::mjs().with_typescript(true),
        _ => SourceType::unambiguous().with_typescript(true),
    };

    let allocator = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..<_>::default()
    };
    let parsed = Parser::new(&allocator, text, source_type).with_options(options).parse();
    let mut program = parsed.program;
    let is_commonjs = !program.source_type.is_module();
    let mut errors = parsed.diagnostics;
    let mut scoping =
        SemanticBuilder::new().with_enum_eval(true).build(&program).semantic.into_scoping();
    if source_type.is_typescript() && !errors.has_errors() {
        let transformer = Transformer::new(&allocator, path, &TransformOptions::default());
        let transformed = transformer.build_with_scoping(scoping, &mut program);
        (scoping, errors) = (transformed.scoping, transformed.diagnostics);
    }
    if let Some(error) = errors.errors().next() {
        let offset = error.labels.first().map_or(0, |label| label.offset());
        return Err(format!(
            "SyntaxError: {} (at {}:{})",
            error.message,
            path.display(),
            line_at(text, offset)
        ));
    }

    let uses = rewrite(&allocator, &scoping, unit, &mut program);
    let printed = Codegen::new()
        .with_options(CodegenOptions {
            minify: author == Author::Runtime,
            comments: CommentOptions::disabled(),
            source_map_path: (author == Author::User).then(|| path.into()),
            ..CodegenOptions::default()
        })
        .build(&program);
    let tokens = printed.map.iter().flat_map(|map| map.get_tokens());
    let mut lines: Vec<_> =
        tokens.map(|it| [it.get_dst_line(), it.get_dst_col(), it.get_src_line()]).collect();
    lines.dedup_by_key(|&mut [.., source]| source);
    let record = &parsed.module_record;
    let mut exports: BTreeSet<_> =
        record.exported_bindings.keys().map(ToString::to_string).collect();
    let mut local = record.local_export_entries.iter();
    exports.extend(local.any(|it| it.export_name.is_default()).then(|| "default".into()));
    Ok(Transpiled { code: printed.code, is_commonjs, uses, exports, lines })
}

pub(super) fn line_at(text: &str, offset: u32) -> usize {
    text.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count() + 1
}
