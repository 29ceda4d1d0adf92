/* Usage: PROGRAM FIRST_SEED LAST_SEED [CELLS]
   Random but valid sequences of directives, against a model that does each at once. A seed runs on
   the initial thread, and on several threads with arrays of their own. */
#include "random-directives.h"

#include <pthread.h>
#include <string.h>

#include "check.h"

enum { FIELDS = 4, STEPS = 150, THREADS = 3, QUEUES = 3, MOST_REGIONS = 3 };
/* Sections may begin this far before their pointer, as halos do. */
enum { HALO = 4 };

static int first_seed, last_seed;
static long cell_count = 64;

struct field {
  struct order order;
  struct mesh* mesh;
  /* The program's array, and the model's two. Each points HALO cells into its memory. */
  cell *cells, *host, *device;
  struct section mapped;
  /* References from `enter data`, from data regions, and from the mesh. */
  int entered, enclosed, in_mesh;
};

struct world {
  unsigned long long random;
  int seed, thread, step, regions;
  struct field fields[FIELDS];
};

static long choose(struct world* world, long count) {
  world->random = world->random * 6364136223846793005ULL + 1442695040888963407ULL;
  return (long)(world->random >> 33) % count;
}

static int choose_queue(struct world* world) {
  const int queue = (int)choose(world, QUEUES + 1);
  return queue == QUEUES ? SYNCHRONOUS : world->thread * QUEUES + queue;
}

static int references(const struct field* field) {
  return field->entered + field->enclosed + field->in_mesh;
}

static struct section part_of(struct world* world, struct section whole) {
  if (choose(world, 3) == 0) return whole;
  const long skipped = choose(world, choose(world, 2) && whole.length > 8 ? 8 : whole.length);
  return (struct section){whole.first + skipped, 1 + choose(world, whole.length - skipped)};
}

/* One that a clause may name: no section may be present only in part. */
static struct section valid_section(struct world* world, const struct field* field) {
  return part_of(world, references(field) ? field->mapped : (struct section){-HALO, cell_count});
}

static void copy(cell* to, const cell* from, struct section section) {
  memcpy(to + section.first, from + section.first, section.length);
}

/* `count` is one of the field's three. */
static void model_enter(struct field* field, struct section section, int* count) {
  if (references(field) == 0) {
    field->mapped = section;
    copy(field->device, field->host, section);
  }
  ++*count;
}

static void model_exit(struct field* field, struct section copied, int* count) {
  --*count;
  if (references(field) == 0) copy(field->host, field->device, copied);
}

static unsigned long digest(const cell* cells) {
  unsigned long sum = 0;
  for (long place = 0; place < cell_count; place += sizeof sum) {
    unsigned long word;
    memcpy(&word, cells - HALO + place, sizeof word);
    sum = (sum ^ sum >> 29) * 31 + word;
  }
  return sum;
}

static void insist(int holds, const char* what, int seed, int thread, int step) {
  if (holds) return;
  printf("FAIL seed %d, thread %d, step %d: %s\n", seed, thread, step, what);
  fflush(stdout);
  _exit(1);
}

OWN_FRAME void check_host(const struct world* world, struct field* field) {
  struct order* order = &field->order;
  const cell* cells = field->cells;
  const unsigned long expected = digest(field->host);
  const int seed = world->seed, thread = world->thread, step = world->step;
  ON_HOST(insist(digest(cells) == expected, "the host's cells differ", seed, thread, step);)
}

static void check_presence(const struct world* world, struct field* field) {
  finish(&field->order);
  cell* first = field->cells + field->mapped.first;
  const int expected = references(field) > 0;
  insist(is_present(first) == expected && is_present(first + field->mapped.length - 1) == expected,
         "the section's presence differs", world->seed, world->thread, world->step);
}

static void add_to(cell* cells, struct section section, int value) {
  for (long k = 0; k < section.length; k++) cells[section.first + k] += value;
}

OWN_FRAME void write_host(struct field* field, struct section section, int value) {
  struct order* order = &field->order;
  cell* cells = field->cells;
  add_to(field->host, section, value);
  ON_HOST(add_to(cells, section, value);)
}

typedef void Mover(struct order*, int, cell*, long, long);
static void move(Mover* mover, struct world* world, struct field* field, struct section section) {
  mover(&field->order, choose_queue(world), field->cells, section.first, section.length);
}

static void enter(struct world* world, struct field* field) {
  const struct section section = valid_section(world, field);
  const int is_blank = choose(world, 3) == 0;
  move(is_blank ? enter_blank : enter_copied, world, field, section);
  if (is_blank && references(field) == 0) move(update_device, world, field, section);
  model_enter(field, section, &field->entered);
}

static void leave(struct world* world, struct field* field) {
  if (field->entered == 0) return;
  const struct section section = valid_section(world, field);
  const long way = choose(world, 4);
  if (way == 0 && references(field) == field->entered) {
    move(exit_for_good, world, field, section);
    field->entered = 0;
  } else if (way == 1) {
    move(exit_released, world, field, section);
    field->entered--;
  } else {
    move(exit_copied, world, field, section);
    model_exit(field, section, &field->entered);
  }
}

static void update(struct world* world, struct field* field) {
  if (references(field) == 0) return;
  const struct section section = valid_section(world, field);
  const int up = (int)choose(world, 2);
  move(up ? update_device : update_host, world, field, section);
  copy(up ? field->device : field->host, up ? field->host : field->device, section);
}

static void compute(struct world* world, struct field* field) {
  const struct section part = valid_section(world, field);
  if (references(field) > 0 && choose(world, 2)) {
    const int value = (int)choose(world, 256);
    stir_present(&field->order, choose_queue(world), field->cells, part.first, part.length, value);
    STIR(field->device, part.first, part.length, value);
    return;
  }
  struct field* other =
      &world->fields[(field - world->fields + 1 + choose(world, FIELDS - 1)) % FIELDS];
  const struct section read = valid_section(world, other);
  combine(&field->order, &other->order, choose_queue(world), field->cells, part.first, part.length,
          other->cells, read.first, read.length);
  const cell* source = references(other) ? other->device : other->host;
  cell* target = references(field) ? field->device : field->host;
  STIR(target, part.first, part.length, source[read.first + k % read.length]);
}

static void leave_mesh(struct world* world, struct field* field) {
  const struct section section = valid_section(world, field);
  exit_mesh(&field->order, choose_queue(world), field->mesh, section.first, section.length);
  model_exit(field, section, &field->in_mesh);
}

static void use_mesh(struct world* world, struct field* field) {
  const struct section part = valid_section(world, field);
  if (!field->in_mesh) {
    enter_mesh(&field->order, choose_queue(world), field->mesh, part.first, part.length);
    model_enter(field, part, &field->in_mesh);
  } else if (choose(world, 2)) {
    stir_mesh(&field->order, choose_queue(world), field->mesh, part.first, part.length);
    STIR(field->device, part.first, part.length, field->mesh->weight);
  } else {
    leave_mesh(world, field);
  }
}

static void take_step(struct world* world);

static void enclose(struct world* world, struct field* field) {
  if (world->regions == MOST_REGIONS) return;
  const struct section section = valid_section(world, field);
  const long first = section.first, length = section.length;
  cell* cells = field->cells;
  finish(&field->order);
  model_enter(field, section, &field->enclosed);
  world->regions++;
  DATA_REGION(SECTION) {
    for (long steps = choose(world, 12); steps > 0; steps--) take_step(world);
    finish(&field->order);
  }
  world->regions--;
  model_exit(field, section, &field->enclosed);
}

static void take_step(struct world* world) {
  struct field* field = &world->fields[choose(world, FIELDS)];
  world->step++;
  const long dice = choose(world, 40);
  if (dice < 5) {
    enter(world, field);
  } else if (dice < 12) {
    leave(world, field);
  } else if (dice < 17) {
    update(world, field);
  } else if (dice < 25) {
    compute(world, field);
  } else if (dice < 30) {
    use_mesh(world, field);
  } else if (dice < 34) {
    const struct section section = part_of(world, (struct section){-HALO, cell_count});
    write_host(field, section, 1 + (int)choose(world, 255));
  } else if (dice < 38) {
    check_host(world, field);
  } else if (dice < 39) {
    check_presence(world, field);
  } else {
    enclose(world, field);
  }
}

/* With room at the end, so that no array's pointer lies just past another's section. */
static cell* new_cells(void) {
  cell* memory = malloc(cell_count + HALO);
  return memory + HALO;
}

static void run_world(struct world* world) {
  world->random = (unsigned long long)world->seed * (THREADS + 1) + world->thread;
  for (struct field* field = world->fields; field < world->fields + FIELDS; field++) {
    *field = (struct field){
        {SYNCHRONOUS}, malloc(sizeof(struct mesh)), new_cells(), new_cells(), new_cells(), {0, 1}};
    *field->mesh = (struct mesh){choose(world, 256), field->cells};
    const long start = choose(world, 256);
    for (long k = -HALO; k < cell_count - HALO; k++)
      field->cells[k] = field->host[k] = (cell)(start + k + (k >> 8));
  }
  while (world->step < STEPS) take_step(world);
  for (struct field* field = world->fields; field < world->fields + FIELDS; field++) {
    if (field->in_mesh) leave_mesh(world, field);
    for (; field->entered > 0; model_exit(field, field->mapped, &field->entered))
      move(exit_copied, world, field, field->mapped);
    check_host(world, field);
    check_presence(world, field);
  }
  for (struct field* field = world->fields; field < world->fields + FIELDS; field++) {
    free(field->mesh);
    free(field->cells - HALO);
    free(field->host - HALO);
    free(field->device - HALO);
  }
}

static void* run_seeds(void* thread) {
  for (int own_seed = first_seed; own_seed <= last_seed; own_seed++)
    run_world(&(struct world){.seed = own_seed, .thread = (int)(long)thread});
  return NULL;
}

static void run_threads(void) {
#ifdef _OPENACC
  pthread_t threads[THREADS];
  for (long k = 0; k < THREADS; k++)
    CHECK(pthread_create(&threads[k], NULL, run_seeds, (void*)(k + 1)) == 0);
  for (long k = 0; k < THREADS; k++) pthread_join(threads[k], NULL);
#else
#pragma omp parallel for num_threads(THREADS)
  for (long k = 0; k < THREADS; k++) run_seeds((void*)(k + 1));
#endif
}

int main(int argc, char** argv) {
  CHECK(argc >= 3);
  first_seed = atoi(argv[1]);
  last_seed = atoi(argv[2]);
  if (argc > 3) cell_count = atol(argv[3]);
  CHECK(cell_count > HALO && cell_count % sizeof(long) == 0);
  require_separate_memory();
#ifdef __clang__
  /* libomp 19 can crash if several threads make the first `nowait` construct at once. */
  run_seeds(NULL);
  run_threads();
#else
  /* libgomp 12 can hang in a parallel region that follows a `nowait` region outside all of them. */
  run_threads();
  run_seeds(NULL);
#endif
  return 0;
}
