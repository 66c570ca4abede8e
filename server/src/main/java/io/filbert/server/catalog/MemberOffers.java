package io.filbert.server.catalog;

import io.filbert.catalog.Configuration;
import io.filbert.catalog.MemberOffer;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.Protection;
import io.filbert.map.Maps;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.structure.topic.TopicStructure;
import java.util.HashMap;
import java.util.Map;

/** Picks from a member's configuration all that has to be the same on every member. */
public final class MemberOffers {
    private static final int MAX_TOPICS = 16_384;

    private MemberOffers() {}

    public static MemberOffer of(MemberConfig config) {
        Map<ObjectName, ObjectSettings> blocks = new HashMap<>();
        config.maps()
                .blocks()
                .forEach((name, block) -> blocks.put(Maps.TYPE.named(name), MapConfigCodec.encode(block)));
        Map<String, Protection> rules = new HashMap<>();
        config.cluster().protections().forEach((name, rule) -> rules.put(name, MapConfigCodec.encode(rule)));
        return new MemberOffer(
                new Configuration(Map.of(Maps.TYPE, MapConfigCodec.encode(MapConfig.DEFAULT)), blocks, rules),
                Map.of(Maps.TYPE, config.maxMaps(), TopicStructure.TYPE, MAX_TOPICS),
                config.memoryBudget().maxValueBytes());
    }
}
