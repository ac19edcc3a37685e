// Multiplies every element by one number.
kernel void multiply(global float* values, float factor) { values[get_global_id(0)] *= factor; }
