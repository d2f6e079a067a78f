#include "../support/unit.h"
#include "base/arena.h"
#include "base/reader.h"
#include "base/writer.h"

TEST(writer_leaves_out_what_does_not_fit)
{
    uint8_t buffer[8];
    struct writer writer = writer_on(buffer, sizeof buffer);
    write_decimal(&writer, 1200);
    write_hex(&writer, BYTES("\x0f"));
    assert_false(writer.overflowed);
    write_u32(&writer, 1);
    assert_true(writer.overflowed);
    assert_true(bytes_equal(writer_bytes(&writer), BYTES("12000f")));
}

TEST(reader_gives_nothing_after_running_out)
{
    struct reader reader = reader_on(BYTES("\1\2\3"));
    assert_int_equal(read_u16(&reader), 0x0102);
    assert_int_equal(read_u16(&reader), 0);
    assert_int_equal(read_u8(&reader), 0);
    assert_false(reader_finished(&reader));
}

TEST(arena_gives_aligned_pieces_up_to_its_limit_and_again_after_clearing)
{
    struct arena arena = arena_with_limit(80000);
    for (int round = 0; round < 2; round++) {
        size_t count = 0;
        for (uint8_t *piece; (piece = arena_allocate(&arena, 5)); count++) {
            assert_int_equal((uintptr_t)piece % 8, 0);
            memset(piece, 0, 5);
        }
        assert_int_equal(count, 10000);
        arena_clear(&arena);
    }
    assert_null(arena_allocate(&arena, SIZE_MAX));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writer_leaves_out_what_does_not_fit),
        cmocka_unit_test(reader_gives_nothing_after_running_out),
        cmocka_unit_test(arena_gives_aligned_pieces_up_to_its_limit_and_again_after_clearing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
