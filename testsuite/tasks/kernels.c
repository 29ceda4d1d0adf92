/* An image for the host device. */
void scale(long* data, long count, long factor);
void fault(long* data);

void scale(long* data, long count, long factor) {
  for (long index = 0; index < count; index++) data[index] *= factor;
}

void fault(long* data) { *(volatile long*)data[0] = 1; }
