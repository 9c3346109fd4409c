// Tokens a second of plain llama.cpp with its default settings: native-speed FILE THREADS.
// src/eval/engine.rs measures the embedded engine in the same way.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "llama.h"

static double rate(llama_context *context, int count, int at_once) {
    const int repeats = 3;
    std::vector<llama_token> tokens(count);
    std::iota(tokens.begin(), tokens.end(), 1000);
    std::chrono::duration<double> spent{0};
    // The first round warms up.
    for (int round = 0; round <= repeats; round++) {
        llama_memory_clear(llama_get_memory(context), true);
        const auto began = std::chrono::steady_clock::now();
        for (int at = 0; at < count; at += at_once) {
            if (llama_decode(context, llama_batch_get_one(&tokens[at], at_once)) != 0) std::exit(1);
        }
        if (round > 0) spent += std::chrono::steady_clock::now() - began;
    }
    return count * repeats / spent.count();
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    llama_log_set([](ggml_log_level, const char *, void *) {}, nullptr);
    llama_backend_init();
    llama_model *model = llama_model_load_from_file(arguments[1], llama_model_default_params());
    if (!model) return 1;
    llama_context_params settings = llama_context_default_params();
    settings.n_threads = settings.n_threads_batch = std::atoi(arguments[2]);
    llama_context *context = llama_init_from_model(model, settings);
    const double reads = rate(context, 256, 256);
    std::printf("{\"reads\": %f, \"writes\": %f}\n", reads, rate(context, 32, 1));
}
