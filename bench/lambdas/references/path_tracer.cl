// What the lambdas of `path_tracer` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

enum { matte, metal, glass };
typedef struct { float centre[3], radius, colour[3]; int material; } Ball;
typedef struct { float low[3]; int skip; float high[3]; int sphere; } Box;

float inner(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
float3 unit(float3 v) { return v * (1 / sqrt(inner(v, v))); }
float3 reflected(float3 v, float3 normal) { return v - normal * (2 * inner(v, normal)); }

float draw(uint* state) {
  *state = *state * 747796405u + 2891336453u;
  const uint word = (*state >> ((*state >> 28) + 4) ^ *state) * 277803737u;
  return ((word >> 22 ^ word) >> 8) * 0x1p-24f;
}

float3 draw_direction(uint* state) {
  const float z = 2 * draw(state) - 1;
  const float angle = 6.2831853f * draw(state);
  const float r = sqrt(1 - z * z);
  return (float3)(r * cos(angle), r * sin(angle), z);
}

int nearest(float3 origin, float3 direction, global const Ball* spheres, global const Box* nodes,
            float* distance) {
  const float3 inverse = 1 / direction;
  int found = -1;
  *distance = 1e9f;
  for (int at = 0; at != NODES;) {
    global const Box* node = nodes + at;
    const float3 a = (vload3(0, node->low) - origin) * inverse;
    const float3 b = (vload3(0, node->high) - origin) * inverse;
    const float3 near = min(a, b), far = max(a, b);
    if (max(max(max(0.0f, near.x), near.y), near.z) > min(min(min(*distance, far.x), far.y), far.z)) {
      at = node->skip;
      continue;
    }
    ++at;
    if (node->sphere < 0) continue;
    global const Ball* sphere = spheres + node->sphere;
    const float3 to = vload3(0, sphere->centre) - origin;
    const float along = inner(to, direction);
    const float inside = along * along - inner(to, to) + sphere->radius * sphere->radius;
    if (inside < 0) continue;
    float t = along - sqrt(inside);
    if (t < 0.01f) t = along + sqrt(inside);
    if (t >= 0.01f && t < *distance) {
      *distance = t;
      found = node->sphere;
    }
  }
  return found;
}

float3 through_glass(float3 v, float3 outward, float chance) {
  const float facing = inner(v, outward);
  const float3 normal = outward * (facing < 0 ? 1.0f : -1.0f);
  const float ratio = facing < 0 ? 1 / 1.5f : 1.5f;
  const float cosine = fabs(facing);
  const float rest = 1 - ratio * ratio * (1 - cosine * cosine);
  const float grazing = 1 - cosine;
  if (rest < 0 || chance < 0.04f + 0.96f * grazing * grazing * grazing * grazing * grazing)
    return reflected(v, normal);
  return v * ratio + normal * (ratio * cosine - sqrt(rest));
}

float3 radiance(float3 direction, uint* state, global const Ball* spheres, global const Box* nodes) {
  float3 origin = (float3)(0, 2, 8), kept = 1;
  for (int bounce = 0; bounce < 8; ++bounce) {
    float distance;
    const int hit = nearest(origin, direction, spheres, nodes, &distance);
    if (hit < 0) {
      const float up = 0.5f * direction.y + 0.5f;
      return kept * (float3)(1 - 0.5f * up, 1 - 0.3f * up, 1);
    }
    global const Ball* sphere = spheres + hit;
    origin += direction * distance;
    const float3 normal = (origin - vload3(0, sphere->centre)) * (1 / sphere->radius);
    switch (sphere->material) {
      case metal: direction = reflected(direction, normal) + draw_direction(state) * 0.05f; break;
      case glass: direction = through_glass(direction, normal, draw(state)); break;
      default: direction = normal + draw_direction(state) * 0.999f;
    }
    direction = unit(direction);
    kept *= vload3(0, sphere->colour);
  }
  return 0;
}

kernel void path_tracer(global const void* spheres, global const void* nodes, global float* light) {
  const int pixel = get_global_id(0);
  uint state = pixel * 2654435761u;
  float3 total = 0;
  for (int sample = 0; sample < SAMPLES; ++sample) {
    const float x = (pixel % SIDE + draw(&state) - 0.5f * SIDE) / SIDE;
    const float y = (0.5f * SIDE - pixel / SIDE - draw(&state)) / SIDE;
    total += radiance(unit((float3)(x, y - 0.25f, -1.6f)), &state, spheres, nodes);
  }
  vstore3(total * (1.0f / SAMPLES), pixel, light);
}
