package io.filbert.server.structure;

import io.filbert.server.backup.member.BackupCalls;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Structure;
import io.filbert.server.structure.cache.CacheStructure;
import io.filbert.server.structure.counter.PnCounterStructure;
import io.filbert.server.structure.cp.AtomicLongStructure;
import io.filbert.server.structure.cp.AtomicRefStructure;
import io.filbert.server.structure.cp.FencedLockStructure;
import io.filbert.server.structure.cp.GroupStructure;
import io.filbert.server.structure.cp.LatchStructure;
import io.filbert.server.structure.cp.SemaphoreStructure;
import io.filbert.server.structure.flake.FlakeIdStructure;
import io.filbert.server.structure.list.ListStructure;
import io.filbert.server.structure.lock.LockStructure;
import io.filbert.server.structure.map.MapStructure;
import io.filbert.server.structure.multimap.MultiMapStructure;
import io.filbert.server.structure.queue.QueueStructure;
import io.filbert.server.structure.replicated.ReplicatedMapStructure;
import io.filbert.server.structure.ring.ReliableTopics;
import io.filbert.server.structure.ring.RingStructure;
import io.filbert.server.structure.set.SetStructure;
import io.filbert.server.structure.topic.TopicStructure;
import io.filbert.server.usercode.UserClasses;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** The one place that names the structures which a member serves. */
public final class Structures {
    /** All but maps and their locks, which need more of the member than the engine. */
    public static final List<StructureType> TYPES = List.of(
            TopicStructure.DESCRIPTION,
            QueueStructure.DESCRIPTION,
            SetStructure.DESCRIPTION,
            ListStructure.DESCRIPTION,
            MultiMapStructure.DESCRIPTION,
            RingStructure.DESCRIPTION,
            ReliableTopics.DESCRIPTION,
            ReplicatedMapStructure.DESCRIPTION,
            CacheStructure.DESCRIPTION,
            FlakeIdStructure.DESCRIPTION,
            PnCounterStructure.DESCRIPTION,
            GroupStructure.DESCRIPTION,
            AtomicLongStructure.DESCRIPTION,
            AtomicRefStructure.DESCRIPTION,
            FencedLockStructure.DESCRIPTION,
            SemaphoreStructure.DESCRIPTION,
            LatchStructure.DESCRIPTION);

    private Structures() {}

    public static List<Structure> all(Engine engine, MemberConfig config, UserClasses userClasses, Executor control) {
        MapStructure maps = new MapStructure(engine, config, userClasses, control);
        List<Structure> all = new ArrayList<>(List.of(maps, new LockStructure(maps), new BackupCalls(engine)));
        TYPES.forEach(type -> all.add(type.factory().apply(engine, maps.services)));
        return all;
    }
}
