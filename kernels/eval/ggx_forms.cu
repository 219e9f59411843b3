#include "kernels/eval/ggx_forms.h"
#include "kernels/eval/stream_model.h"
#include "kernels/models/terms/ggx_terms.h"

namespace shadekiln {
namespace {

template <GgxForm Form>
struct GgxWrittenAs {
  static constexpr std::array kParameters{number("alpha", 1, 0, 1, "α")};

  template <class T>
  struct Parameters {
    T alpha;
  };

  template <class T>
  SK_HD static T distribution(const Parameters<T>& p, Vec3<T> h) {
    const T alpha_squared = square(p.alpha);
    const T k = p.alpha / (square(h.x) + square(h.y) + square(p.alpha * h.z));
    switch (Form) {
      case GgxForm::kTextbook:
        return alpha_squared / (T(kPi) * square(square(h.z) * (alpha_squared - T(1)) + T(1)));
      case GgxForm::kCrossProduct: return k * k * T(kInvPi);
      case GgxForm::kClampedLate: return finite(k * k * T(kInvPi));
      case GgxForm::kClampedEarly: return clamped_distribution(k);
      default: return ggx_distribution(p.alpha, h);
    }
  }

  template <class T>
  SK_HD static Vec3<T> eval(const Parameters<T>& p, Vec3<T> h, Vec3<T> /*unused*/) {
    return Vec3<T>(distribution(p, h));
  }
};

template <GgxForm Form>
void run_form(const Executor& executor, const ModelCall& call) {
  with_scalar(call.precision, [&]<class T>(T /*scalar*/) {
    stream_model<GgxWrittenAs<Form>, true, T>(executor, call);
  });
}

}  // namespace

ModelKernel ggx_form_kernel(GgxForm form) {
  constexpr std::array<ModelKernel, 5> kKernels{
      run_form<GgxForm::kTextbook>, run_form<GgxForm::kCrossProduct>,
      run_form<GgxForm::kClampedLate>, run_form<GgxForm::kClampedEarly>,
      run_form<GgxForm::kShipped>};
  return kKernels[static_cast<size_t>(form)];
}

}  // namespace shadekiln
