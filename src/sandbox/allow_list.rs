//! What may run: calls of the schema, with literal arguments, and nothing else. With no loop,
//! operator or name to be had, a program's time and memory are bounded by its length.

use crate::schema::{Kind, Schema};
use rustpython_vm::compiler::ast::{Expr, Number, Stmt};
use rustpython_vm::compiler::parser;

/// The parser recurses without a limit, so this also bounds its depth.
const LONGEST_PROGRAM: usize = 8192;

/// The number of calls in `code`, or why it may not run.
pub(super) fn check(schema: &Schema, code: &str) -> Result<usize, String> {
    if code.len() > LONGEST_PROGRAM {
        return Err(format!("the code is longer than {LONGEST_PROGRAM} bytes"));
    }
    let module = parser::parse_module(code).map_err(|cause| format!("the code is not Python: {}", cause.error))?;
    let statements = &module.syntax().body;
    for statement in statements {
        allowed(schema, statement).ok_or("the code is not a call of the schema with literal arguments")?;
    }
    Ok(statements.len())
}

fn allowed(schema: &Schema, statement: &Stmt) -> Option<()> {
    let written = statement.as_expr_stmt()?.value.as_call_expr()?;
    let method = written.func.as_attribute_expr()?;
    let standing = method.value.as_name_expr()?.id.as_str();
    let call = schema.call(method.attr.as_str())?;
    let values = &written.arguments.args;
    let fits = call.standings.iter().any(|known| known == standing)
        && written.arguments.keywords.is_empty()
        && values.len() == call.arguments.len()
        && call.arguments.iter().zip(values).all(|(argument, value)| is_literal(&argument.kind, value));
    fits.then_some(())
}

fn is_literal(kind: &Kind, value: &Expr) -> bool {
    match (kind, value) {
        (Kind::Integer, Expr::NumberLiteral(number)) => {
            matches!(&number.value, Number::Int(whole) if whole.as_u16().is_some())
        }
        (Kind::OneOf(options), Expr::StringLiteral(text)) => options.iter().any(|option| option == text.value.to_str()),
        (Kind::Text | Kind::Concepts(_), Expr::StringLiteral(_)) => true,
        _ => false,
    }
}
