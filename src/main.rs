fn main() -> std::process::ExitCode {
    for variable in ["HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY", "GGML_NO_BACKTRACE"] {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var(variable, "1") };
    }
    storyworld::run_command()
}
