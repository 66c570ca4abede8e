package io.filbert.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same records as two releases have them. */
@SuppressWarnings("SameNameButDifferent") // That is the point.
class EncodingTest {
    interface Old {
        record Item(int number, String text) {}

        @Shared
        record Owner(String name) {}

        sealed interface Message {}

        @Tag(1)
        record Order(Owner owner, List<Item> items, Map<String, Item> named) implements Message {}
    }

    interface Next {
        record Item(int number, String text, @Nullable UUID id, List<Long> sizes, boolean urgent) {}

        @Shared
        record Owner(String name, long age) {}

        sealed interface Message {}

        @Tag(1)
        record Order(
                Owner owner,
                List<Item> items,
                Map<String, Item> named,
                @Nullable Owner payer) implements Message {}

        @Tag(2)
        record Cancel() implements Message {}
    }

    private static final Old.Item ITEM = new Old.Item(150, "a");
    private static final Old.Order OLD = new Old.Order(new Old.Owner("Ada"), List.of(ITEM), Map.of("k", ITEM));

    @Test
    void theBytesAreThoseOfProtocolBuffers() {
        assertThat(HexFormat.of().formatHex(Encoder.encode(Old.Item.class, ITEM)))
                .isEqualTo("089601" + "120161");
    }

    @Test
    void addedFieldsAreSkippedAtEveryDepth() {
        Next.Item item = new Next.Item(150, "a", new UUID(1, 2), List.of(-1L, 0L), true);
        Next.Order order =
                new Next.Order(new Next.Owner("Ada", 36), List.of(item), Map.of("k", item), new Next.Owner("Bo", 9));
        ByteBuffer bytes = ByteBuffer.wrap(Encoder.encode(Next.Message.class, order));

        assertThat(Decoder.decode(Old.Message.class, bytes)).isEqualTo(OLD);
        assertThat(Decoder.decode(Next.Message.class, bytes)).isEqualTo(order);
    }

    @Test
    void addedFieldsThatAreNotUsedChangeNoBytes() {
        Next.Item item = new Next.Item(150, "a", null, List.of(), false);
        Next.Order order = new Next.Order(new Next.Owner("Ada", 0), List.of(item), Map.of("k", item), null);
        byte[] old = Encoder.encode(Old.Message.class, OLD);

        assertThat(Decoder.decode(Next.Message.class, ByteBuffer.wrap(old))).isEqualTo(order);
        assertThat(Encoder.encode(Next.Message.class, order)).isEqualTo(old);
    }

    @Test
    void anAddedKindIsRefusedByName() {
        ByteBuffer bytes = ByteBuffer.wrap(Encoder.encode(Next.Message.class, new Next.Cancel()));

        assertThat(Decoder.decode(Next.Message.class, bytes)).isEqualTo(new Next.Cancel());
        assertThatThrownBy(() -> Decoder.decode(Old.Message.class, bytes))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("An unknown kind of Message");
    }

    @Test
    void aSharedRecordIsWrittenOnceAndReadIntoOneObject() {
        record Owners(List<Old.Owner> all) {}
        byte[] bytes =
                Encoder.encode(Owners.class, new Owners(Collections.nCopies(100, new Old.Owner("x".repeat(1000)))));

        List<Old.Owner> read =
                Decoder.decode(Owners.class, ByteBuffer.wrap(bytes)).all();

        assertThat(bytes).hasSizeLessThan(1300);
        assertThat(read).hasSize(100).allSatisfy(owner -> assertThat(owner).isSameAs(read.get(0)));
    }

    @Test
    void onlyWhatRemainsOfABufferIsWritten() {
        record Blob(ByteBuffer bytes) {}
        Blob blob = new Blob(ByteBuffer.wrap(new byte[] {1, 2, 3, 4}, 1, 2));

        assertThat(Encoder.encode(Blob.class, blob)).containsExactly(10, 2, 2, 3);
        assertThat(blob.bytes().remaining()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "'', Order.owner is missing",
        "0801, Order.owner points to nothing",
        "0a00, Order.owner has another type",
        "12ffffffff07, A malformed Order",
        "12ffffffff0f, A malformed Order",
        "c23effffffff07, A malformed Order"
    })
    void malformedBytesAreRefused(String hex, String message) {
        assertThatThrownBy(() -> Decoder.decode(
                        Old.Order.class, ByteBuffer.wrap(HexFormat.of().parseHex(hex))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage(message);
    }
}
