#include "vitals/symbols.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct place {
    uintptr_t address;
    const char *file; /* Empty for the program itself. */
    uintptr_t offset;
};

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static void write_build_id(struct writer *writer, struct bytes notes)
{
    while (notes.length >= sizeof(ElfW(Nhdr))) {
        const ElfW(Nhdr) *note = (const void *)notes.data;
        size_t start = sizeof *note + padded(note->n_namesz);
        if (start + padded(note->n_descsz) > notes.length)
            return;
        if (note->n_type == NT_GNU_BUILD_ID)
            write_hex(writer, bytes_of(notes.data + start, note->n_descsz));
        notes = bytes_after(notes, start + padded(note->n_descsz));
    }
}

/* The program itself comes first. */
static int read_notes(struct dl_phdr_info *object, size_t size, void *writer)
{
    (void)size;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            write_build_id(writer, bytes_of((const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz));
    return 1;
}

const char *build_id(void)
{
    static char id[BUILD_ID_SIZE];
    struct writer writer = writer_on(id, sizeof id - 1);
    if (!id[0])
        dl_iterate_phdr(read_notes, &writer);
    return id;
}

static int find_place(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct place *place = argument;
    place->file = basename(object->dlpi_name);
    place->offset = place->address - object->dlpi_addr;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            place->offset - segment->p_vaddr < segment->p_memsz)
            return 1;
    return 0;
}

/* Through /proc it is the file that runs, even after an upgrade has replaced it. */
static struct bytes map_program(void)
{
    int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return bytes_of(NULL, 0);
    struct stat status;
    void *image = fstat(fd, &status) == 0 ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    return image == MAP_FAILED ? bytes_of(NULL, 0) : bytes_of(image, status.st_size);
}

static const char *own_function(struct bytes program, uintptr_t offset)
{
    const ElfW(Ehdr) *header = (const void *)program.data;
    if (!header || header->e_shoff + header->e_shnum * sizeof(ElfW(Shdr)) > program.length)
        return NULL;
    const ElfW(Shdr) *sections = (const void *)(program.data + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB)
            continue;
        const ElfW(Sym) *symbols = (const void *)(program.data + table->sh_offset);
        for (const ElfW(Sym) *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol; symbol++)
            if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && offset - symbol->st_value < symbol->st_size)
                return (const char *)program.data + sections[table->sh_link].sh_offset + symbol->st_name;
    }
    return NULL;
}

static const char *exported_function(uintptr_t address)
{
    Dl_info found;
    return dladdr((const void *)address, &found) ? found.dli_sname : NULL; // NOLINT(performance-no-int-to-ptr)
}

void write_backtrace(struct writer *writer, const struct trace *trace)
{
    struct bytes program = map_program();
    for (size_t i = 0; i < trace->count && i < MAX_FRAMES; i++) {
        struct place place = {.address = trace->frames[i]};
        if (!dl_iterate_phdr(find_place, &place))
            continue;
        const char *function = *place.file ? exported_function(place.address) : own_function(program, place.offset);
        char line[192];
        snprintf(line, sizeof line, "%s%.100s (%.60s+%#zx)", writer->length ? "\n" : "", function ? function : "?",
                 *place.file ? place.file : "selvedge-edge", (size_t)place.offset);
        write_text(writer, line);
        if (writer->overflowed)
            break;
    }
    if (program.data)
        munmap((void *)program.data, program.length);
}
