package io.filbert.server.structure;

import io.filbert.catalog.ObjectType;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Structure;
import io.filbert.server.structure.map.MapServices;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What has to be known of a structure before there is a member: the files' readers and the catalog go by it.
 *
 * @param actions those that its permissions can name, beside the ones that every object has. Without any it has no permissions
 * @param keys those of its block in a file; null if it stores nothing, and so has no block
 */
public record StructureType(
        ObjectType type,
        Set<Action> actions,
        @Nullable BlockType keys,
        BiFunction<Engine, MapServices, Structure> factory) {
    /** For a structure that keeps no maps, and so needs only the engine. */
    public StructureType(
            ObjectType type, Set<Action> actions, @Nullable BlockType keys, Function<Engine, Structure> factory) {
        this(type, actions, keys, (engine, maps) -> factory.apply(engine));
    }
}
