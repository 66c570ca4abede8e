package io.filbert.server.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.filbert.cluster.port.Links;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The fixed layout of the messages on peer links, which only a new wire level may change. */
class LinkSamplesTest {
    @Test
    void aRecord() {
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        Links links = new Links() {
            @Override
            public boolean send(
                    ClusterMember to, int partition, byte[] header, int headerBytes, byte[] body, int bytes) {
                sent.write(header, 0, headerBytes);
                sent.write(body, 0, bytes);
                return true;
            }

            @Override
            public void sendControl(UUID node, byte[] message) {}
        };

        new PeerMessage(links)
                .start(PeerMessage.RECORD, 270, 42)
                .put(1003, 1002, 1001)
                .putBackups(1, 2)
                .send(null, new byte[] {7, 8}, 2);

        WireSamples.check(1, "link-record", sent.toByteArray());
    }

    @Test
    void theNumbersOfTheTypesAndThePlacesOfTheFields() throws IllegalAccessException {
        Map<String, Number> numbers = new TreeMap<>();
        for (Field type : PeerMessage.class.getFields()) {
            if (type.getType() == byte.class) {
                numbers.put("type " + type.getName(), type.getByte(null));
            }
        }
        for (PeerMessage.Field field : PeerMessage.Field.values()) {
            numbers.put("field " + field, field.offset());
        }

        WireSamples.check(1, "link-constants", numbers.toString().getBytes(US_ASCII));
    }
}
