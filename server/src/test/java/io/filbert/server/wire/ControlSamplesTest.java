package io.filbert.server.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogRequest;
import io.filbert.cluster.table.Release;
import io.filbert.cluster.wire.ControlMessage;
import io.filbert.cluster.wire.ControlMessage.CatalogQuestion;
import io.filbert.cluster.wire.Envelope;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ControlSamplesTest {
    @Test
    void eachMessageIsAsInLevel1() {
        ControlSamples.level1().forEach((name, message) -> WireSamples.check(1, name, ControlMessage.class, message));
    }

    @Test
    void theEnvelopeNeverChanges() {
        ByteBuffer body = ByteBuffer.wrap(new byte[] {1, 2, 3});
        WireSamples.check(
                1, "envelope", Envelope.class, new Envelope("10.0.0.1:5701", new Release("0.4.0", 2, 3), 2, body));
    }

    @Test
    void everyKindHasASample() {
        Collection<ControlMessage> samples = ControlSamples.level1().values();

        assertThat(samples.stream().<Class<?>>map(Object::getClass))
                .contains(ControlMessage.class.getPermittedSubclasses());
        assertThat(samples.stream()
                        .filter(CatalogQuestion.class::isInstance)
                        .<Class<?>>map(question ->
                                ((CatalogQuestion) question).request().getClass()))
                .contains(CatalogRequest.class.getPermittedSubclasses());
    }

    @Test
    void aDamagedMessageIsReadOrRefused() {
        SplittableRandom random = new SplittableRandom(1);
        int refused = 0;
        for (ControlMessage message : ControlSamples.level1().values()) {
            byte[] whole = Encoder.encode(ControlMessage.class, message);
            for (int i = 0; i < whole.length; i++) {
                byte[] changed = whole.clone();
                changed[i] = (byte) random.nextInt();
                refused += isRefused(changed) ? 1 : 0;
                assertThat(isRefused(Arrays.copyOf(whole, i)))
                        .as("%s cut to %d bytes", message, i)
                        .isTrue();
            }
        }
        assertThat(refused).isPositive();
    }

    private static boolean isRefused(byte[] bytes) {
        try {
            Decoder.decode(ControlMessage.class, ByteBuffer.wrap(bytes));
            return false;
        } catch (IllegalArgumentException e) {
            return true;
        }
    }
}
