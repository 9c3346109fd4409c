//! What may run: calls of the schema and assignments to its fields, with literal values, and
//! nothing else. With no loop, operator or name to be had, a program's time and memory are bounded
//! by its length.

use crate::schema::forms::STORY;
use crate::schema::{Call, Holds, Kind, Schema};
use rustpython_vm::compiler::ast::{Expr, ExprCall, Number, Stmt};
use rustpython_vm::compiler::parser;

/// The parser recurses without a limit, so this also bounds its depth.
const LONGEST_PROGRAM: usize = 8192;

/// Why `code` may not run, if it may not.
pub(super) fn check(schema: &Schema, code: &str) -> Result<(), String> {
    if code.len() > LONGEST_PROGRAM {
        return Err(format!("the code is longer than {LONGEST_PROGRAM} bytes"));
    }
    let module = parser::parse_module(code).map_err(|cause| format!("the code is not Python: {}", cause.error))?;
    let whole = &module.syntax().body;
    let is_allowed = |statement: &Stmt| allowed(schema, statement).is_some();
    let all_allowed = body_of_function(whole).unwrap_or(whole).iter().all(is_allowed);
    all_allowed
        .then_some(())
        .ok_or_else(|| "the code is not a call or a field of the schema with literal values".into())
}

/// The `specific` style defines one plain function and calls it.
fn body_of_function(statements: &[Stmt]) -> Option<&[Stmt]> {
    let [Stmt::FunctionDef(function), Stmt::Expr(last)] = statements else { return None };
    let called = last.value.as_call_expr()?;
    let is_plain = !function.is_async
        && function.decorator_list.is_empty()
        && function.type_params.is_none()
        && function.returns.is_none()
        && function.parameters.is_empty();
    let is_called = called.func.as_name_expr()?.id == function.name.id && called.arguments.is_empty();
    (is_plain && is_called).then_some(&function.body)
}

fn allowed(schema: &Schema, statement: &Stmt) -> Option<()> {
    let fits = match statement {
        Stmt::Pass(_) => true,
        Stmt::Assign(assignment) => {
            let [target] = &assignment.targets[..] else { return None };
            let (call, value) = (field(schema, target)?, &*assignment.value);
            let is_true = value.as_boolean_literal_expr().is_some_and(|flag| flag.value);
            call.holds == Holds::One
                && (call.value().map_or(is_true, |argument| is_literal(&argument.kind, value))
                    || (value.is_none_literal_expr() && call.is_own))
        }
        _ => is_a_call(schema, statement.as_expr_stmt()?.value.as_call_expr()?)?,
    };
    fits.then_some(())
}

fn is_a_call(schema: &Schema, written: &ExprCall) -> Option<bool> {
    let (method, values) = (written.func.as_attribute_expr()?, &written.arguments.args);
    let (name, owner) = (method.attr.as_str(), &*method.value);
    let arguments = if owner.is_name_expr() {
        &schema.methods().find(|call| call.name == name && is_standing_of(call, owner))?.arguments[..]
    } else {
        let is_listed =
            |call: &&Call| call.holds == Holds::Many && (name == "append" || (name == "remove" && call.is_own));
        std::slice::from_ref(field(schema, owner).filter(is_listed)?.value()?)
    };
    Some(
        written.arguments.keywords.is_empty()
            && values.len() == arguments.len()
            && arguments.iter().zip(values).all(|(argument, value)| is_literal(&argument.kind, value)),
    )
}

/// The field that `standing[name].field[key]...` stands for.
fn field<'a>(schema: &'a Schema, mut target: &Expr) -> Option<&'a Call> {
    let mut keys = Vec::new();
    while let Expr::Subscript(row) = target {
        keys.push(&*row.slice);
        target = &row.value;
    }
    let attribute = target.as_attribute_expr()?;
    let entity = attribute.value.as_subscript_expr()?;
    let call = schema.fields().find(|call| call.name == attribute.attr.as_str())?;
    let name = entity.slice.as_string_literal_expr()?.value.to_str();
    let fits = is_standing_of(call, &entity.value)
        && (call.has_subject() || name == STORY)
        && keys.len() == call.keys().len()
        && call.keys().iter().zip(keys.iter().rev()).all(|(argument, key)| is_literal(&argument.kind, key));
    fits.then_some(call)
}

fn is_standing_of(call: &Call, owner: &Expr) -> bool {
    owner.as_name_expr().is_some_and(|name| call.standings.iter().any(|known| known == name.id.as_str()))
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
