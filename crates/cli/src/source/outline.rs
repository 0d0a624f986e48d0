//! The statements and calls of a JavaScript or TypeScript file, as ranges of its text.

use std::{ops::Range, path::Path};

use oxc_allocator::{Allocator, Vec as ArenaVec};
use oxc_ast::ast::{
    Argument, AwaitExpression, BindingIdentifier, CallExpression, Expression, IdentifierReference,
    ObjectPropertyKind, Statement as AstStatement,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};

pub type Place = Range<usize>;

pub struct Statement {
    pub place: Place,
    /// It declares nothing and does not return, so it can move into a function.
    pub is_expression: bool,
}

pub struct Call {
    pub place: Place,
    /// That of its method or function, and where that is written.
    pub name: String,
    pub name_at: usize,
    pub receiver: Option<Place>,
    pub arguments: Vec<Place>,
    /// Its last argument, if that is written as an object, and that object's `timeout`.
    pub options: Option<(Place, Option<Place>)>,
}

#[derive(Default)]
pub struct Outline {
    pub text: String,
    /// Those that stand in a block, each before those inside it.
    pub statements: Vec<Statement>,
    pub calls: Vec<Call>,
    /// Each `await`, and what it waits for.
    pub awaits: Vec<(Place, Place)>,
    /// Where names are declared, and where they are used.
    pub declared: Vec<Place>,
    pub used: Vec<Place>,
}

impl Outline {
    /// `None` for a file that does not parse.
    pub fn new(path: &Path, text: String) -> Option<Self> {
        let (allocator, mut outline) = (Allocator::default(), Self::default());
        let parsed = Parser::new(&allocator, &text, SourceType::from_path(path).ok()?).parse();
        if parsed.panicked {
            return None;
        }
        outline.visit_program(&parsed.program);
        Some(Self { text: text.clone(), ..outline })
    }

    pub fn at(&self, place: &Place) -> &str {
        &self.text[place.clone()]
    }

    /// Those whose name is on a line, from 1, which is the line that a stack trace gives.
    pub fn calls_on(&self, line: u32) -> impl Iterator<Item = &Call> {
        let lines = self.text.split_inclusive('\n');
        let length = |count: u32| lines.clone().take(count as usize).map(str::len).sum::<usize>();
        let range = length(line.saturating_sub(1))..length(line);
        self.calls.iter().filter(move |call| range.contains(&call.name_at))
    }

    /// The outermost first.
    pub fn statements_around(&self, at: usize) -> impl DoubleEndedIterator<Item = &Statement> {
        self.statements.iter().filter(move |statement| statement.place.contains(&at))
    }

    /// The whole lines of a place, unless other code shares them.
    pub fn lines_of(&self, place: &Place) -> Option<Place> {
        let start = self.text[..place.start].rfind('\n').map_or(0, |at| at + 1);
        let end = self.text[place.end..].find('\n').map(|at| place.end + at + 1)?;
        let rest = self.text[place.end..end].trim();
        let is_alone = self.text[start..place.start].trim().is_empty()
            && (rest.is_empty() || rest.starts_with("//"));
        is_alone.then_some(start..end)
    }
}

fn place(span: Span) -> Place {
    span.start as usize..span.end as usize
}

impl<'a> Visit<'a> for Outline {
    fn visit_statements(&mut self, statements: &ArenaVec<'a, AstStatement<'a>>) {
        for statement in statements {
            let is_expression = matches!(statement, AstStatement::ExpressionStatement(_));
            self.statements.push(Statement { place: place(statement.span()), is_expression });
            self.visit_statement(statement);
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let named = match &call.callee {
            Expression::StaticMemberExpression(it) => Some((
                it.property.name.to_string(),
                it.property.span,
                Some(place(it.object.span())),
            )),
            Expression::Identifier(it) => Some((it.name.to_string(), it.span, None)),
            _ => None,
        };
        let options = match call.arguments.last() {
            Some(Argument::ObjectExpression(object)) => {
                let timeout = object.properties.iter().find_map(|property| match property {
                    ObjectPropertyKind::ObjectProperty(it)
                        if it.key.is_specific_static_name("timeout") =>
                    {
                        Some(place(it.span))
                    }
                    _ => None,
                });
                Some((place(object.span), timeout))
            }
            _ => None,
        };
        self.calls.extend(named.map(|(name, at, receiver)| Call {
            place: place(call.span),
            name,
            name_at: at.start as usize,
            receiver,
            arguments: call.arguments.iter().map(|it| place(it.span())).collect(),
            options,
        }));
        walk::walk_call_expression(self, call);
    }

    fn visit_await_expression(&mut self, awaited: &AwaitExpression<'a>) {
        self.awaits.push((place(awaited.span), place(awaited.argument.span())));
        walk::walk_await_expression(self, awaited);
    }

    fn visit_binding_identifier(&mut self, name: &BindingIdentifier<'a>) {
        self.declared.push(place(name.span));
    }

    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        self.used.push(place(name.span));
    }
}
