package io.filbert.server.catalog;

import io.filbert.catalog.Configuration;
import io.filbert.catalog.MemberOffer;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.catalog.Protection;
import io.filbert.map.Maps;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.Structures;
import java.util.HashMap;
import java.util.Map;

/** Picks from a member's configuration all that has to be the same on every member. */
public final class MemberOffers {
    /** Of each structure that stores nothing. */
    private static final int MAX_EMPTY_OBJECTS = 16_384;

    private MemberOffers() {}

    public static MemberOffer of(MemberConfig config) {
        Map<ObjectName, ObjectSettings> blocks = new HashMap<>();
        config.maps().blocks().forEach((name, block) -> blocks.put(Maps.TYPE.named(name), BlockCodec.encode(block)));
        config.blocks().forEach((name, block) -> blocks.put(name, BlockCodec.encode(block)));
        Map<ObjectType, ObjectSettings> defaults =
                new HashMap<>(Map.of(Maps.TYPE, BlockCodec.encode(MapConfig.DEFAULT)));
        Map<ObjectType, Integer> limits = new HashMap<>(Map.of(Maps.TYPE, config.maxMaps()));
        for (StructureType structure : Structures.TYPES) {
            limits.put(structure.type(), structure.keys() == null ? MAX_EMPTY_OBJECTS : config.maxMaps());
            if (structure.keys() != null) {
                defaults.put(
                        structure.type(), BlockCodec.encode(structure.keys().fallback()));
            }
        }
        Map<String, Protection> rules = new HashMap<>();
        config.cluster().protections().forEach((name, rule) -> rules.put(name, BlockCodec.encode(rule)));
        return new MemberOffer(
                new Configuration(defaults, blocks, rules),
                limits,
                config.memoryBudget().maxValueBytes());
    }
}
