// Programs that end in one number, each with the buffers that its gradient is by.
#pragma once

#include "bench/programs/programs.hpp"

namespace bench {

struct Loss {
  std::function<kiln::Scalar<float>()> value;
  /// The value, and its gradient by `probed`. It computes those by the other parameters too.
  std::function<std::pair<kiln::Scalar<float>, Floats>()> gradient;
  Floats& probed;
};

using MeasureLoss = std::function<void(const Loss&)>;

/// 64 inputs, 1024 hidden units and 16 outputs, on 16384 rows. torch_peer.py has it too.
void network(const MeasureLoss& measure);
/// The misfit of a square drum after some steps. The gradient of a `stiffening` one, whose force
/// has a cubic term, needs every state.
void wave(const kiln::Executor& executor, std::size_t side, int steps, bool stiffening,
          const MeasureLoss& measure);
/// The log-likelihood of 65536 points of 16 floats under 32 Gaussians with diagonal covariances.
void mixture(const MeasureLoss& measure);

}  // namespace bench
