//! Runs a reader's Python against the generated stubs, in RustPython, and records each update.
//! The VM is built without access to files or the network, has no built-in functions, and sees
//! only code that passed the allow-list.

mod allow_list;

use crate::schema::Schema;
use crate::{Error, Result};
use rustpython_vm::builtins::PyCode;
use rustpython_vm::compiler::Mode;
use rustpython_vm::function::ArgMapping;
use rustpython_vm::scope::Scope;
use rustpython_vm::{Interpreter, PyObjectRef, PyRef, PyResult, Settings, VirtualMachine};
use std::cell::RefCell;
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};

/// A field that was set.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Update {
    pub standing: String,
    pub call: String,
    /// The call's arguments. A field that is cleared lacks the last.
    pub values: Vec<String>,
    pub undoes: bool,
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
    // Compiling the stubs takes longer than answering a question, so the last are kept.
    thread_local!(static STUBS: RefCell<Option<(String, PyRef<PyCode>)>> = const { RefCell::new(None) });
    let stubs = schema.stubs();
    let code =
        STUBS.take().filter(|(text, _)| *text == stubs).map_or_else(|| compile(vm, &stubs), |(_, code)| Ok(code))?;
    STUBS.set(Some((stubs, code.clone())));
    vm.run_code_obj(code, scope.clone())?;
    Ok(scope)
}

fn compile(vm: &VirtualMachine, code: &str) -> PyResult<PyRef<PyCode>> {
    vm.compile(code, Mode::Exec, "<story>".into()).map_err(|cause| vm.new_value_error(cause.to_string()))
}

fn execute(vm: &VirtualMachine, scope: &Scope, code: &str) -> PyResult {
    vm.run_code_obj(compile(vm, code)?, scope.clone())
}

fn run_one(vm: &VirtualMachine, scope: &Scope, schema: &Schema, code: &str) -> Outcome {
    allow_list::check(schema, code)?;
    if code.trim().is_empty() {
        return Ok(Vec::new());
    }
    let recorded = || -> PyResult<Vec<Vec<String>>> {
        let updates: PyObjectRef = vm.ctx.new_list(Vec::new()).into();
        scope.globals.set_item("updates", updates.clone(), vm)?;
        // A function's name is bound apart, so that it can hide nothing.
        let locals = ArgMapping::from_dict_exact(vm.ctx.new_dict());
        execute(vm, &Scope::new(Some(locals), scope.globals.clone()), code)?;
        vm.extract_elements_with(&updates, |update| {
            vm.extract_elements_with(&update, |value| Ok(value.str(vm)?.to_string()))
        })
    };
    let rows =
        recorded().map_err(|raised| format!("the code raised {}", rustpython_vm::AsObject::class(&raised).name()))?;
    let update = |row: Vec<String>| {
        let ([change, standing, name], values) = row.split_first_chunk()?;
        let call = schema.call(name)?;
        let (values, undoes) = (values.get(usize::from(!call.has_subject())..)?.to_vec(), change == "unset");
        let is_whole = values.len() == call.arguments.len() || (undoes && call.is_own && !values.is_empty());
        is_whole.then(|| Update { standing: standing.clone(), call: name.clone(), values, undoes })
    };
    rows.into_iter().map(update).collect::<Option<_>>().ok_or_else(|| "the code set a field wrongly".into())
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
            Update {
                standing: "said".into(),
                call: "age".into(),
                values: vec!["Zoë".into(), "16".into()],
                undoes: false
            }
        );
        assert_eq!(updates[1].values, ["x\"); import os #"]);
    }

    #[test]
    fn the_three_styles_give_the_same_updates() {
        let styles = [
            "said.look('Ann', 'eyes', 'grey')\nworld.dead('Ann')\nworld.time('noon')",
            "said['Ann'].look['eyes'] = 'grey'\nworld['Ann'].dead = True\nworld['story'].time = 'noon'",
            "def note():\n said['Ann'].look['eyes'] = 'grey'\n world['Ann'].dead = True\n world['story'].time = 'noon'\nnote()",
        ];
        let outcomes = run(&fiction(), styles.map(String::from).into()).unwrap();
        assert!(
            outcomes[0].as_ref().unwrap().len() == 3 && outcomes.iter().all(|one| *one == outcomes[0]),
            "{outcomes:?}"
        );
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
            "world['a'].__class__ = 'b'",
            "world['a'].dead = world",
            "world['a'].job = None",
            "world['a'].look = 'b'",
            "world['a'].time = 'b'",
            "world['a'].job.append('b')",
            "def f():\n    f()\nf()",
            "def f(a=exit()):\n    pass\nf()",
            "@world\ndef f():\n    pass\nf()",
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
    fn whatever_passes_the_allow_list_only_sets_the_schemas_fields() {
        let pieces = "world said . ( ) [ ] = , : \n 'a' \"b\" 1 None True dead look job def f pass import __class__ updates * lambda";
        let (pieces, mut random) = (pieces.split(' ').collect::<Vec<_>>(), fastrand::Rng::with_seed(2));
        let spoilt = |round: usize| {
            let mut code = ["world.dead('a')", "said['a'].look['b'] = 'c'", "def f():\n    world.job('a', 'b')\nf()"]
                [round % 3]
                .to_owned();
            for _ in 0..random.usize(..4) {
                let at = random.usize(..=code.len());
                code.replace_range(at..code.len().min(at + random.usize(..4)), pieces[random.usize(..pieces.len())]);
            }
            code
        };
        let (schema, programs) = (fiction(), (0..3000).map(spoilt).chain(["world.dead('Ann')".into()]).collect());
        let outcomes = run(&schema, programs).unwrap();
        assert!(outcomes.iter().flatten().flatten().all(|update| schema.call(&update.call).is_some()));
        assert_eq!(outcomes[3000].as_ref().unwrap()[0].values, ["Ann"]);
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
