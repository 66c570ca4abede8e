package io.filbert.server.peer;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.server.wire.WireSamples;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jgroups.Version;
import org.junit.jupiter.api.Test;

/** What lets members of different releases meet. None of it may change, at any wire level. */
class HandshakeSamplesTest {
    private static final Hello HELLO = new Hello(3, new UUID(1, 2), new UUID(3, 4), new UUID(5, 6), 7);

    @Test
    void jGroupsStaysAtItsMinorVersion() {
        assertThat(Version.print(Version.version))
                .as("JGroups discards the messages of another minor version, so a rolling upgrade would be impossible")
                .startsWith("5.5.");
    }

    @Test
    void theJGroupsClusterName() {
        Identity identity = Identity.of(Node.settings("a b/c", 271, List.of(), Duration.ZERO));

        assertThat(identity.text()).isEqualTo("filbert/271/a+b%2Fc");
        assertThat(identity.difference(Identity.parse("2/271/a+b%2Fc")))
                .isEqualTo("it runs a release that has no wire levels");
    }

    @Test
    void theHandshakeOfALink() {
        ByteBuf out = Unpooled.buffer().writeBytes(PeerLinks.PREAMBLE.getBytes(US_ASCII));
        HELLO.write(out);

        byte[] committed = WireSamples.check(1, "link-hello", ByteBufUtil.getBytes(out));

        int start = PeerLinks.PREAMBLE.length();
        assertThat(Hello.read(Unpooled.wrappedBuffer(committed).skipBytes(start)))
                .isEqualTo(HELLO);
        byte[] longer = WireSamples.join(committed, WireSamples.ADDED_FIELDS);
        longer[start] = (byte) (longer.length - start - 1);
        assertThat(Hello.read(Unpooled.wrappedBuffer(longer).skipBytes(start))).isEqualTo(HELLO);
    }
}
