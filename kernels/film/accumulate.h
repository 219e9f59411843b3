// The film of the unbiased estimator: every sample of every pixel, added in order.
#pragma once

#include "kernels/film/film_pass.h"
#include "kernels/film/sample_list.h"

namespace shadekiln {

/// Lists the pixels that have a hit in this pass, or all of them if the environment shows. It
/// finishes the others.
void list_all_samples(const Executor& executor, const FilmPass& pass, bool shows_environment,
                      const SampleList& list);

/// `span` is in device memory.
void add_all_samples(const Executor& executor, const FilmPass& pass, const SampleSpan* span,
                     const SampleSlots& slots);

}  // namespace shadekiln
