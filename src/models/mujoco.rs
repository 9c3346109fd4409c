//! MuJoCo, loaded at run time. Only opaque pointers cross the boundary, so no layout of its is assumed.

use super::Models;
use super::native::Native;
use crate::error::OrModelError;
use crate::{Error, Result};
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null;
use std::sync::OnceLock;

pub(crate) const MUJOCO: Native = Native {
    name: "MuJoCo",
    package: "mujoco-core",
    version: "4.2.0",
    variable: "MUJOCO_DYLIB_PATH",
    folder: "mujoco",
    builds: [
        ("libmujoco.so.4.2.0", "d55214a5b76432cae05afad400989abff5f0e1bf4d95d3aa4ba156b71ceca9a8"),
        ("libmujoco.so.4.2.0", "ae5c4e25757ce10d9c32364115954664214bf867a3ba4ef3694fa960241bad6d"),
        ("libmujoco.4.2.0.dylib", "18864a67944cb0d654a5010e06ba4a3e4ecb465805196e39f058b5bae46ed424"),
        ("mujoco.dll", "6fd9e583b13a409adcd9d7ab5474f4ee99713935880d85ab525d3cd83e216baa"),
    ],
};
const VERSION: c_int = 4_002_000;
/// Time, positions and velocities.
const STATE: c_int = 7;

type Pointer = *mut c_void;

pub(crate) struct Mujoco {
    parse: unsafe extern "C" fn(*const c_char, *const c_void, *mut c_char, c_int) -> Pointer,
    compile: unsafe extern "C" fn(Pointer, *const c_void) -> Pointer,
    error: unsafe extern "C" fn(Pointer) -> *const c_char,
    make_data: unsafe extern "C" fn(Pointer) -> Pointer,
    reset: unsafe extern "C" fn(Pointer, Pointer, c_int),
    step: unsafe extern "C" fn(Pointer, Pointer),
    state_size: unsafe extern "C" fn(Pointer, c_int) -> c_int,
    state: unsafe extern "C" fn(Pointer, Pointer, *mut f64, c_int),
    delete: [unsafe extern "C" fn(Pointer); 3],
    _library: Library,
}

/// A pointer that is freed when it is dropped.
struct Owned(Pointer, unsafe extern "C" fn(Pointer));

impl Drop for Owned {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: it came from MuJoCo with this way to free it, and has one owner.
            unsafe { self.1(self.0) }
        }
    }
}

/// MuJoCo's own handler writes a file in the user's folder, and ends the process on an error.
unsafe extern "C" fn say_nothing(_: *const c_void) {}

impl Mujoco {
    /// Fetched first if need be, and loaded once.
    pub fn load(models: &Models) -> Result<&'static Self> {
        static LOADED: OnceLock<Mujoco> = OnceLock::new();
        if let Some(loaded) = LOADED.get() {
            return Ok(loaded);
        }
        // It is no model, so a replayed run may use it.
        let path = MUJOCO.library(&Models { are_absent: false, ..models.clone() })?;
        // SAFETY: the file is its makers' build or the user's own, and the signatures are those of mujoco.h of VERSION.
        let open = || unsafe {
            let library = Library::new(&path)?;
            if library.get::<unsafe extern "C" fn() -> c_int>("mj_version")?() != VERSION {
                return Ok(None);
            }
            library.get::<unsafe extern "C" fn(unsafe extern "C" fn(*const c_void)) -> Pointer>("mju_setLogHandler")?(
                say_nothing,
            );
            Ok::<_, libloading::Error>(Some(Self {
                parse: *library.get("mj_parseXMLString")?,
                compile: *library.get("mj_compile")?,
                error: *library.get("mjs_getError")?,
                make_data: *library.get("mj_makeData")?,
                reset: *library.get("mj_resetDataKeyframe")?,
                step: *library.get("mj_step")?,
                state_size: *library.get("mj_stateSize")?,
                state: *library.get("mj_getState")?,
                delete: [
                    *library.get("mj_deleteSpec")?,
                    *library.get("mj_deleteModel")?,
                    *library.get("mj_deleteData")?,
                ],
                _library: library,
            }))
        };
        let loaded = open().or_could_not(&format!("load MuJoCo from {}", path.display()))?;
        let loaded =
            loaded.ok_or_else(|| Error::Model(format!("{} is not MuJoCo {}.", path.display(), MUJOCO.version)))?;
        Ok(LOADED.get_or_init(|| loaded))
    }

    /// The states from the scene's first keyframe on, until one `is_last` or there have been `most_steps`.
    /// A state is the time, every joint's position and then every joint's velocity.
    pub fn run(
        &self,
        mjcf: &str,
        most_steps: usize,
        is_last: impl Fn(&[f64]) -> bool,
    ) -> std::result::Result<Vec<Vec<f64>>, String> {
        let (xml, mut message) = (CString::new(mjcf).map_err(|cause| cause.to_string())?, [0 as c_char; 300]);
        // SAFETY: each pointer is checked before it is used, and the state's buffer has the size that MuJoCo gives.
        unsafe {
            let text = |message: *const c_char| CStr::from_ptr(message).to_string_lossy().replace('\n', " ");
            let spec = (self.parse)(xml.as_ptr(), null(), message.as_mut_ptr(), message.len() as c_int);
            let spec =
                Some(Owned(spec, self.delete[0])).filter(|_| !spec.is_null()).ok_or_else(|| text(message.as_ptr()))?;
            let model = Owned((self.compile)(spec.0, null()), self.delete[1]);
            if model.0.is_null() {
                return Err(text((self.error)(spec.0)));
            }
            let data = Owned((self.make_data)(model.0), self.delete[2]);
            if data.0.is_null() {
                return Err("there is no memory for the scene".into());
            }
            (self.reset)(model.0, data.0, 0);
            let mut states: Vec<Vec<f64>> = Vec::new();
            loop {
                let mut state = vec![0.0; (self.state_size)(model.0, STATE) as usize];
                (self.state)(model.0, data.0, state.as_mut_ptr(), STATE);
                // An unstable scene silently starts again.
                if states.last().is_some_and(|last| state[0] <= last[0]) {
                    return Err("the simulation is unstable".into());
                }
                let is_over = states.len() == most_steps || (!states.is_empty() && is_last(&state));
                states.push(state);
                if is_over {
                    return Ok(states);
                }
                (self.step)(model.0, data.0);
            }
        }
    }
}
