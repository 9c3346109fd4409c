//! Runs a reader's Python against the generated stubs, in RustPython, and records each update.
//! The VM is built without access to files or the network, has no built-in functions, and sees
//! only code that passed the allow-list.

mod allow_list;

use crate::schema::Schema;
use crate::{Error, Result};
use rustpython_vm::compiler::Mode;
use rustpython_vm::scope::Scope;
use rustpython_vm::{Interpreter, PyObjectRef, PyResult, Settings, VirtualMachine};
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};

/// A call that ran.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Update {
    pub standing: String,
    pub call: String,
    pub values: Vec<String>,
}

/// What one program did, or why it did not run.
pub(crate) type Outcome = std::result::Result<Vec<Update>, String>;

type Job = Box<dyn FnOnce(&VirtualMachine) + Send>;

/// An interpreter cannot leave its thread, and leaks its types when the thread ends, so the
/// process has one. Its stack is deep enough to parse the longest program of nothing but brackets.
static PYTHON: LazyLock<Sender<Job>> = LazyLock::new(|| {
    let (jobs, queue) = channel::<Job>();
    let serve = move || {
        Interpreter::without_stdlib(Settings::default()).enter(|vm| {
            // An import statement looks here, whatever built-ins its own scope has.
            if vm.builtins.dict().del_item("__import__", vm).is_ok() {
                queue.iter().for_each(|job| job(vm));
            }
        })
    };
    // If the thread cannot start, the queue is dropped and `run` reports it.
    let _ = std::thread::Builder::new().name("python".into()).stack_size(256 << 20).spawn(serve);
    jobs
});

/// Runs each program in turn. One that fails costs only itself.
pub(crate) fn run(schema: &Schema, programs: Vec<String>) -> Result<Vec<Outcome>> {
    let (reply, answer) = channel();
    let schema = schema.clone();
    let _ = PYTHON.send(Box::new(move |vm| {
        let outcomes = load_stubs(vm, &schema)
            .map(|scope| programs.iter().map(|code| run_one(vm, &scope, &schema, code)).collect());
        let _ = reply.send(outcomes.ok());
    }));
    answer.recv().ok().flatten().ok_or_else(|| Error::Engine("The Python VM could not run the schema's stubs.".into()))
}

fn load_stubs(vm: &VirtualMachine, schema: &Schema) -> PyResult<Scope> {
    let (globals, builtins) = (vm.ctx.new_dict(), vm.ctx.new_dict());
    builtins.set_item("__build_class__", vm.builtins.get_attr("__build_class__", vm)?, vm)?;
    globals.set_item("__builtins__", builtins.into(), vm)?;
    globals.set_item("__name__", vm.ctx.new_str("story").into(), vm)?;
    let scope = Scope::with_builtins(None, globals, vm);
    execute(vm, &scope, &schema.stubs())?;
    Ok(scope)
}

fn execute(vm: &VirtualMachine, scope: &Scope, code: &str) -> PyResult {
    let compiled =
        vm.compile(code, Mode::Exec, "<story>".into()).map_err(|cause| vm.new_value_error(cause.to_string()))?;
    vm.run_code_obj(compiled, scope.clone())
}

fn run_one(vm: &VirtualMachine, scope: &Scope, schema: &Schema, code: &str) -> Outcome {
    if allow_list::check(schema, code)? == 0 {
        return Ok(Vec::new());
    }
    let recorded = || -> PyResult<Vec<Vec<String>>> {
        let updates: PyObjectRef = vm.ctx.new_list(Vec::new()).into();
        scope.globals.set_item("updates", updates.clone(), vm)?;
        execute(vm, scope, code)?;
        vm.extract_elements_with(&updates, |update| {
            vm.extract_elements_with(&update, |value| Ok(value.str(vm)?.to_string()))
        })
    };
    let rows =
        recorded().map_err(|raised| format!("the code raised {}", rustpython_vm::AsObject::class(&raised).name()))?;
    Ok(rows
        .into_iter()
        .map(|row| Update { standing: row[0].clone(), call: row[1].clone(), values: row[2..].to_vec() })
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::fiction;

    #[test]
    fn calls_run_through_the_stubs_and_text_stays_text() {
        let code = "said.age('Zo\\u00eb', 0x10)\nworld.dead(\"x\\\"); import os #\")";
        let updates = run(&fiction(), vec![code.into()]).unwrap().remove(0).unwrap();
        assert_eq!(
            updates[0],
            Update { standing: "said".into(), call: "age".into(), values: vec!["Zoë".into(), "16".into()] }
        );
        assert_eq!(updates[1].values, ["x\"); import os #"]);
    }

    #[test]
    fn anything_but_a_call_of_the_schema_costs_only_its_own_sentence() {
        let (brackets, signs, long) = ("(".repeat(8000), "-".repeat(8000) + "1", "world.dead('a')\n".repeat(1000));
        for bad in [
            "import os",
            "open('story.txt')",
            "world.__class__('a')",
            "world.__init__('a')",
            "updates.append('a')",
            "World('a')",
            "while True: pass",
            "world.dead('a' * 10**11)",
            "world.age('a', 9**9**9)",
            "world.age('a', 99999999999999999999)",
            "world.dead(f'{world}')",
            "world.dead(*'a')",
            "world.dead(who='a')",
            "world.dead('a', 'b')",
            "world.age('a', 'b')",
            "world.scene('other')",
            "said.here('a')",
            "world = 1",
            "world.dead('a'",
            "world.dead('a')\nexit()",
            "\0",
            &brackets,
            &signs,
            &long,
        ] {
            let outcomes = run(&fiction(), vec![bad.into(), "world.dead('Ann')".into()]).unwrap();
            assert!(outcomes[0].is_err(), "{bad}");
            assert_eq!(outcomes[1].as_ref().unwrap().len(), 1);
        }
    }

    #[test]
    fn the_vm_has_no_built_ins_even_past_the_allow_list() {
        let (reply, answer) = channel();
        PYTHON
            .send(Box::new(move |vm| {
                let scope = load_stubs(vm, &fiction()).unwrap();
                reply
                    .send(["import sys", "open", "eval", "world"].map(|code| execute(vm, &scope, code).is_ok()))
                    .unwrap();
            }))
            .unwrap();
        assert_eq!(answer.recv().unwrap(), [false, false, false, true]);
    }
}
