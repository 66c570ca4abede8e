package io.filbert.server.structure.map;

import static java.util.Objects.requireNonNullElse;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.map.Write;
import io.filbert.map.lock.Holder;
import io.filbert.object.Outcome;
import io.filbert.query.Queries;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.processor.Claims;
import io.filbert.server.structure.map.processor.InterceptedCalls;
import io.filbert.server.structure.map.processor.Interceptors;
import io.filbert.server.structure.map.store.Backing;
import io.filbert.server.structure.map.store.MapStores;
import io.filbert.server.structure.map.store.Writes;
import io.filbert.server.usercode.UserClasses;
import java.util.UUID;

/** The member-wide parts that the calls on maps use. */
public record MapServices(
        Engine engine,
        Maps maps,
        MapCatalog catalog,
        Queries queries,
        UserClasses userClasses,
        Claims claims,
        MapStores stores,
        Interceptors interceptors,
        InterceptedCalls interceptedCalls) {
    private static final UUID NO_CLIENT = new UUID(0, 0);

    public static GridMap mapOf(Request request) {
        return request.object(GridMap.class);
    }

    public static Holder holderOf(Request request) {
        return new Holder(requireNonNullElse(request.client, NO_CLIENT), request.thread);
    }

    public static Need need(Action... actions) {
        return Need.on(Maps.TYPE, actions);
    }

    /** Reads the next frame as a map's name. */
    GridMap nextMap(Request request) {
        return maps.get(request.nextNameKey());
    }

    /** Whether no other caller's lock keeps a request from writing to its key. If so, it has had its turn. */
    public boolean mayWrite(Request request) {
        GridMap map = mapOf(request);
        return !map.usesLocks()
                || maps.shardOf(request.partition).locks().letsWrite(map, request.key, holderOf(request))
                || (map.backed instanceof Backing backing && backing.visits.hasStored(request));
    }

    /** Makes a write that has no old value to answer with, also in the database if the map has one. */
    public Outcome write(Request request, Write write, boolean keepsExpiry) {
        GridMap map = mapOf(request);
        if (map.backed instanceof Backing backing) {
            return backing.writes.write(
                    request, write, keepsExpiry ? Writes.Mode.KEEP_EXPIRY : Writes.Mode.PLAIN, null);
        }
        MapShard shard = maps.shardOf(request.partition);
        return keepsExpiry ? shard.rewrite(map, write) : shard.write(map, write, null);
    }

    public BufferBudget budget() {
        return engine.budget();
    }

    /** Whether a map that has been accepted has {@code in-memory-format: OBJECT}. */
    public boolean hasObjectFormat(String map) {
        return catalog.blockOf(map).objectFormat();
    }
}
