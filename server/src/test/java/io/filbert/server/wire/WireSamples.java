package io.filbert.server.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * The committed bytes of each wire level, which stand in for the members of released versions. {@code bin/wire-samples}
 * writes them anew, which is right only for a level that no release has had yet.
 */
public final class WireSamples {
    /** Fields 900 to 903, one of each wire type: a varint, 8 bytes, a string and 4 bytes. */
    public static final byte[] ADDED_FIELDS =
            HexFormat.of().parseHex("a03807" + "a9380102030405060708" + "b238036e6577" + "bd3801020304");

    private static final Path DIRECTORY = Path.of("../server/src/test/resources/wire");

    private WireSamples() {}

    /** Checks that this release writes just the committed bytes, and returns those. */
    public static byte[] check(int level, String name, byte[] written) {
        Path file = DIRECTORY.resolve("level-" + level).resolve(name + ".hex");
        try {
            if (Integer.getInteger("wire.write.level", 0) == level) {
                Files.createDirectories(file.getParent());
                Files.writeString(file, HexFormat.of().formatHex(written).replaceAll(".{1,96}", "$0\n"));
            }
            String committed = Files.readString(file).replaceAll("\\s", "");
            assertThat(HexFormat.of().formatHex(written))
                    .as("%s, which members of wire level %d expect", file, level)
                    .isEqualTo(committed);
            return HexFormat.of().parseHex(committed);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Also checks that the committed bytes give the value back, with fields of a later release or without. */
    public static <T> void check(int level, String name, Class<T> type, T value) {
        byte[] committed = check(level, name, Encoder.encode(type, value));
        for (byte[] bytes : new byte[][] {committed, join(ADDED_FIELDS, committed), join(committed, ADDED_FIELDS)}) {
            T read = Decoder.decode(type, ByteBuffer.wrap(bytes));
            assertThat(read).isEqualTo(value);
            // Members are equal if their ids are, so the comparison above does not cover their other fields.
            assertThat(Encoder.encode(type, read)).isEqualTo(committed);
        }
    }

    public static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }
}
