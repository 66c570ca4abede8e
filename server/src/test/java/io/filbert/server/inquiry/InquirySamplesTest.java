package io.filbert.server.inquiry;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.server.wire.WireSamples;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Members of two releases pass questions and answers to each other. */
class InquirySamplesTest {
    @Test
    void eachIsAsInLevel1() {
        UUID id = new UUID(1, 2);
        ObjectName carts = new ObjectType("map").named("carts");
        TopKeys.KeyName key = new TopKeys.KeyName(-3, 2, ByteBuffer.wrap(new byte[] {4, 5}));
        TopKeys.Hot hot = new TopKeys.Hot(carts, key, 6, 7);
        Clients.Who who = new Clients.Who("shop", "JVM", "5.5", List.of("eu"), "10.0.0.1");

        WireSamples.check(1, "inquiry-question", Question.class, new Question("/top.json", 3000, "c*", 10));
        WireSamples.check(1, "inquiry-answer", Answer.class, new Answer(id, "no", key.data()));
        WireSamples.check(
                1,
                "inquiry-top",
                TopKeys.Part.class,
                new TopKeys.Part(
                        List.of(hot), List.of(hot), new TopKeys.Scan(List.of(new TopKeys.Big(carts, key, 8)), 9, 10)));
        WireSamples.check(
                1,
                "inquiry-clients",
                Clients.Part.class,
                new Clients.Part(
                        List.of(new Clients.Connection(
                                id, who, "ann", new Clients.Use(1, 2, 3, true, 4, 5, "denied", "hidden"))),
                        6,
                        List.of(new Clients.TurnedAway(who, "password", 7, 8))));
        WireSamples.check(
                1,
                "inquiry-slow",
                SlowCalls.Part.class,
                new SlowCalls.Part(List.of(new SlowCalls.Calls("Map.get", "carts", who, "memory", 1, 2, 3))));
        WireSamples.check(
                1,
                "inquiry-objects",
                ObjectList.Part.class,
                new ObjectList.Part(List.of(new ObjectList.Size(1, 2, 3, 4))));
        WireSamples.check(
                1,
                "inquiry-may-stop",
                MayStop.Part.class,
                new MayStop.Part("is leaving", true, 1, true, true, new MayStop.Holdings(2, 3, 4, 5, 6, 7)));
        WireSamples.check(1, "inquiry-reload", Reload.Part.class, new Reload.Part(1, 2, 3, true));
    }
}
