//! One walk over a file's syntax, which notes what the file uses and cuts it off from the engine's own
//! loader: `import()`, `require`, `import.meta` and their kin become members of `__hookgate(unit)`.

use std::collections::{BTreeMap, BTreeSet};

use oxc_allocator::{Allocator, TakeIn};
use oxc_ast::ast::*;
use oxc_ast::builder::AstBuilder;
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_semantic::{Scoping, SymbolId};

/// What a file takes from outside of itself.
#[derive(Debug, Default)]
pub(super) struct Uses {
    pub imports: Vec<Import>,
    /// The globals that it reads, and members of `Bun` and `process` as `Bun.name`.
    pub globals: BTreeSet<String>,
    /// The names of all members that it reads, writes or destructures.
    pub members: BTreeSet<String>,
    /// The globals that it tests with `typeof`.
    pub tested: BTreeSet<String>,
    /// The variables on which it calls `on` or a `register…` member. One may be the module's `api`.
    pub registers_on: BTreeSet<SymbolId>,
    /// How often it uses each variable as a whole, and not just for one of its members.
    pub whole_uses: BTreeMap<SymbolId, isize>,
    /// The members that it assigns to `exports`, as far as the source shows.
    pub assigned: BTreeSet<String>,
}

#[derive(Debug)]
pub(super) struct Import {
    pub specifier: String,
    pub how: How,
    /// The exports that are read, as far as the source shows.
    pub names: BTreeSet<String>,
    /// Where it stands in the source.
    pub offset: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum How {
    Static,
    Dynamic,
    Require,
}

/// The text that replaces the specifier of a unit's import number `index` until the unit is linked.
pub(super) fn placeholder(unit: &str, index: usize) -> String {
    format!("{unit}#{index}#")
}

pub(super) fn rewrite<'a>(
    allocator: &'a Allocator,
    scoping: &Scoping,
    unit: &str,
    program: &mut Program<'a>,
) -> Uses {
    let mut rewriter =
        Rewriter { allocator, scoping, unit, uses: Uses::default(), aliases: BTreeMap::new() };
    program.hashbang = None;
    rewriter.visit_program(program);
    rewriter.uses
}

struct Rewriter<'a, 'b> {
    allocator: &'a Allocator,
    scoping: &'b Scoping,
    unit: &'b str,
    uses: Uses,
    /// The variables that hold a whole module, with the index of its import.
    aliases: BTreeMap<SymbolId, usize>,
}

impl<'a> Rewriter<'a, '_> {
    fn note(&mut self, specifier: &str, how: How, offset: u32) -> usize {
        self.uses.imports.push(Import {
            specifier: specifier.into(),
            how,
            names: BTreeSet::new(),
            offset,
        });
        self.uses.imports.len() - 1
    }

    fn note_static(&mut self, source: &mut StringLiteral<'a>) -> usize {
        let index = self.note(&source.value, How::Static, source.span.start);
        source.value = self.allocator.alloc_str(&placeholder(self.unit, index)).into();
        source.raw = None;
        index
    }

    /// Code to be printed in place of an identifier.
    fn member(&self, name: &str) -> &'a str {
        self.allocator.alloc_str(&format!("__hookgate({:?}).{name}", self.unit))
    }

    fn symbol(&self, identifier: &IdentifierReference<'a>) -> Option<SymbolId> {
        self.scoping.get_reference(identifier.reference_id.get()?).symbol_id()
    }

    /// The name of the global that `expression` is, also as a member of `globalThis`.
    fn global(&self, expression: &Expression<'a>) -> Option<&'a str> {
        match expression {
            Expression::Identifier(it) => self.symbol(it).is_none().then(|| it.name.as_str()),
            Expression::StaticMemberExpression(it) => {
                let is_global = matches!(self.global(&it.object), Some("globalThis" | "global"));
                is_global.then(|| it.property.name.as_str())
            }
            _ => None,
        }
    }

    fn is_exports(&self, expression: &Expression<'a>) -> bool {
        self.global(expression) == Some("exports")
            || expression.is_specific_member_access("module", "exports")
    }
}

/// The specifier of `import("…")` or `require("…")`, and how it is loaded.
fn loaded<'a>(expression: &Expression<'a>) -> Option<(&'a str, How)> {
    let (argument, how) = match expression {
        Expression::AwaitExpression(it) => return loaded(&it.argument),
        Expression::ImportExpression(it) => (&it.source, How::Dynamic),
        // A local `require` counts too, since it often comes from `createRequire`.
        Expression::CallExpression(it) if it.callee.is_specific_id("require") => {
            (it.arguments.first()?.as_expression()?, How::Require)
        }
        _ => return None,
    };
    match argument {
        Expression::StringLiteral(it) => Some((it.value.as_str(), how)),
        Expression::TemplateLiteral(it) => Some((it.single_quasi()?.as_str(), how)),
        _ => None,
    }
}

impl<'a> VisitMut<'a> for Rewriter<'a, '_> {
    fn visit_import_declaration(&mut self, it: &mut ImportDeclaration<'a>) {
        let index = self.note_static(&mut it.source);
        it.with_clause = None;
        for specifier in it.specifiers.iter().flatten() {
            match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    self.uses.imports[index].names.insert(named.imported.name().to_string());
                }
                whole => _ = whole.local().symbol_id.get().map(|it| self.aliases.insert(it, index)),
            }
        }
    }

    fn visit_export_from_declaration(&mut self, it: &mut ExportFromDeclaration<'a>) {
        let index = self.note_static(&mut it.source);
        it.with_clause = None;
        self.uses.imports[index]
            .names
            .extend(it.specifiers.iter().map(|it| it.local.name().to_string()));
    }

    fn visit_export_all_declaration(&mut self, it: &mut ExportAllDeclaration<'a>) {
        self.note_static(&mut it.source);
        it.with_clause = None;
    }

    fn visit_variable_declarator(&mut self, it: &mut VariableDeclarator<'a>) {
        let index = self.uses.imports.len();
        let loads = it.init.as_ref().and_then(loaded).is_some();
        if let Some(init) = &mut it.init {
            self.visit_expression(init);
        }
        self.visit_binding_pattern(&mut it.id);
        match &it.id {
            BindingPattern::BindingIdentifier(name) if loads => {
                self.aliases.extend(name.symbol_id.get().map(|symbol| (symbol, index)));
            }
            BindingPattern::ObjectPattern(pattern) if loads => {
                let names = pattern.properties.iter().filter_map(|it| it.key.static_name());
                self.uses.imports[index].names.extend(names.map(String::from));
            }
            _ => {}
        }
    }

    fn visit_expression(&mut self, it: &mut Expression<'a>) {
        if let Some((specifier, how)) =
            loaded(it).filter(|_| !matches!(it, Expression::AwaitExpression(_)))
        {
            self.note(specifier, how, oxc_span::GetSpan::span(it).start);
        }
        self.uses.globals.extend(self.global(it).map(String::from));
        if let Expression::UnaryExpression(unary) = it
            && unary.operator == UnaryOperator::Typeof
        {
            self.uses.tested.extend(self.global(&unary.argument).map(String::from));
        }
        walk_mut::walk_expression(self, it);

        let builder = &AstBuilder::new(self.allocator);
        match it {
            Expression::ImportMeta(meta) => {
                *it = Expression::new_identifier(meta.span, self.member("meta"), builder)
            }
            Expression::ImportExpression(import) => {
                let callee =
                    Expression::new_identifier(import.span, self.member("import"), builder);
                let arguments = [Argument::from(import.source.take_in(builder))];
                *it = Expression::new_call_expression(
                    import.span,
                    callee,
                    None,
                    arguments,
                    false,
                    builder,
                );
            }
            // Under Bun this is the real environment, and cannot be replaced by each module's own.
            Expression::StaticMemberExpression(member)
                if member.property.name == "env" && self.global(&member.object) == Some("Bun") =>
            {
                *it = Expression::new_identifier(member.span, "globalThis.process.env", builder);
            }
            // The runtime's own way to the engine's `import()`.
            Expression::CallExpression(call)
                if call.callee.is_specific_id("__nativeImport")
                    && super::runtime::owns(self.unit) =>
            {
                call.callee = Expression::new_identifier(call.span, "import", builder);
            }
            _ => {}
        }
    }

    fn visit_identifier_reference(&mut self, it: &mut IdentifierReference<'a>) {
        if let Some(variable) = self.symbol(it) {
            *self.uses.whole_uses.entry(variable).or_default() += 1;
        } else if matches!(it.name.as_str(), "require" | "__dirname" | "__filename") {
            it.name = self.member(&it.name).into();
        }
    }

    fn visit_identifier_name(&mut self, it: &mut IdentifierName<'a>) {
        if !self.uses.members.contains(it.name.as_str()) {
            self.uses.members.insert(it.name.to_string());
        }
    }

    fn visit_object_property(&mut self, it: &mut ObjectProperty<'a>) {
        walk_mut::walk_object_property(self, it);
        it.shorthand &= it.key.static_name().is_some_and(|key| it.value.is_specific_id(&key));
    }

    fn visit_static_member_expression(&mut self, it: &mut StaticMemberExpression<'a>) {
        let name = it.property.name.as_str();
        if let Some(variable) = it.object.get_identifier_reference().and_then(|it| self.symbol(it))
        {
            *self.uses.whole_uses.entry(variable).or_default() -= 1;
            if name == "on" || name.starts_with("register") {
                self.uses.registers_on.insert(variable);
            }
        }
        if let Expression::Identifier(object) = &it.object
            && let Some(&index) = self.symbol(object).and_then(|symbol| self.aliases.get(&symbol))
        {
            self.uses.imports[index].names.insert(name.into());
        } else if let Some(global @ ("Bun" | "process")) = self.global(&it.object) {
            self.uses.globals.insert(format!("{global}.{name}"));
        } else if self.is_exports(&it.object) {
            self.uses.assigned.insert(name.into());
        }
        walk_mut::walk_static_member_expression(self, it);
    }
}
