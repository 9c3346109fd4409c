//! A thin wrapper on clingo's C interface. (The safe crate's logger and observer are unsound.)

use super::{Atom, Term};
use clingo_sys as sys;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};

const MOST_CONFLICTS: &CStr = c"--solve-limit=1000000";

struct Watch {
    rules_left: u64,
    log: String,
}

unsafe extern "C" fn log(_: sys::clingo_warning_t, message: *const c_char, watch: *mut c_void) {
    // SAFETY: `watch` is the one that `Control` owns, and clingo passes a C string.
    unsafe { (*watch.cast::<Watch>()).log += &CStr::from_ptr(message).to_string_lossy() };
}

unsafe extern "C" fn count_rule(_: bool, _: *const u32, _: usize, _: *const i32, _: usize, watch: *mut c_void) -> bool {
    // SAFETY: as in `log`.
    unsafe {
        let watch = &mut *watch.cast::<Watch>();
        watch.rules_left = watch.rules_left.saturating_sub(1);
        if watch.rules_left == 0 {
            sys::clingo_set_error(1, c"the rules grow without bound".as_ptr());
        }
        watch.rules_left > 0
    }
}

struct Control {
    control: *mut sys::clingo_control_t,
    handle: *mut sys::clingo_solve_handle_t,
    watch: *mut Watch,
}

/// The shown atoms of the first answer set of `modules` together, each a name and a program; `None` if there is none.
pub(super) fn solve(modules: &[(&str, &str)], most_rules: u64) -> Result<Option<Vec<Atom>>, String> {
    let watch = Box::into_raw(Box::new(Watch { rules_left: most_rules, log: String::new() }));
    let mut solver = Control { control: null_mut(), handle: null_mut(), watch };
    let arguments = [MOST_CONFLICTS.as_ptr(), c"--warn=none".as_ptr()];
    let base = sys::clingo_part { name: c"base".as_ptr(), params: null(), size: 0 };
    // SAFETY: every pointer given to clingo outlives the call, and `watch` outlives the control.
    unsafe {
        let observer = sys::clingo_ground_program_observer_t { rule: Some(count_rule), ..std::mem::zeroed() };
        let made = sys::clingo_control_new(
            arguments.as_ptr(),
            arguments.len(),
            Some(log),
            watch.cast(),
            5,
            &mut solver.control,
        );
        solver.check(made && sys::clingo_control_register_observer(solver.control, &observer, false, watch.cast()))?;
        for (name, program) in modules {
            let program = CString::new(*program).map_err(|_| format!("{name} holds a zero byte"))?;
            let added = sys::clingo_control_add(solver.control, base.name, null(), 0, program.as_ptr());
            solver.check(added).map_err(|cause| cause.replace("<block>", name))?;
        }
        solver.check(sys::clingo_control_ground(solver.control, &base, 1, None, null_mut()))?;
        let mut model = null();
        let started = sys::clingo_control_solve(
            solver.control,
            2, /* yield */
            null(),
            0,
            None,
            null_mut(),
            &mut solver.handle,
        );
        solver.check(started && sys::clingo_solve_handle_model(solver.handle, &mut model))?;
        if model.is_null() {
            let (unsatisfiable, mut result) = (2, 0);
            solver.check(sys::clingo_solve_handle_get(solver.handle, &mut result))?;
            return if result & unsatisfiable != 0 { Ok(None) } else { Err("the search reached its limit".into()) };
        }
        let (shown, mut count) = (2, 0);
        solver.check(sys::clingo_model_symbols_size(model, shown, &mut count))?;
        let mut symbols = vec![0; count];
        solver.check(sys::clingo_model_symbols(model, shown, symbols.as_mut_ptr(), count))?;
        Ok(Some(symbols.into_iter().filter_map(atom).collect()))
    }
}

fn atom(symbol: sys::clingo_symbol_t) -> Option<Atom> {
    let (mut name, mut arguments, mut count) = (null(), null(), 0);
    // SAFETY: symbols and their names live as long as the process; a symbol of another type gives `false`.
    unsafe {
        (sys::clingo_symbol_name(symbol, &mut name)
            && sys::clingo_symbol_arguments(symbol, &mut arguments, &mut count))
        .then_some(())?;
        let term = |index| {
            let (argument, mut number, mut text) = (*arguments.add(index), 0, null());
            if sys::clingo_symbol_number(argument, &mut number) {
                Some(Term::Number(number))
            } else if sys::clingo_symbol_string(argument, &mut text) {
                Some(Term::Text(CStr::from_ptr(text).to_string_lossy().into_owned()))
            } else {
                Some(Term::Word(atom(argument)?.name))
            }
        };
        Some(Atom {
            name: CStr::from_ptr(name).to_string_lossy().into_owned(),
            terms: (0..count).map(term).collect::<Option<_>>()?,
        })
    }
}

impl Control {
    fn check(&self, succeeded: bool) -> Result<(), String> {
        if succeeded {
            return Ok(());
        }
        // SAFETY: the message is copied at once, before another error can overwrite it.
        let (log, message) = unsafe {
            (
                &(*self.watch).log,
                sys::clingo_error_message().as_ref().map(|text| CStr::from_ptr(text).to_string_lossy()),
            )
        };
        Err(log.lines().next().or(message.as_deref()).unwrap_or("clingo failed").to_owned())
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        // SAFETY: each is freed once, the handle before its control and the control before `watch`.
        unsafe {
            if !self.handle.is_null() {
                sys::clingo_solve_handle_close(self.handle);
            }
            if !self.control.is_null() {
                sys::clingo_control_free(self.control);
            }
            drop(Box::from_raw(self.watch));
        }
    }
}
