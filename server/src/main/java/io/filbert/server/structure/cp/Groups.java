package io.filbert.server.structure.cp;

import io.filbert.object.NameKey;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.server.engine.Engine;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.store.Shard;
import java.util.function.Function;

/** The CP groups on this member. One that is lost just has no sessions, so it needs no founding. */
final class Groups extends StoredObjects<BlockSettings, Group> {
    private static final int TYPE_CODE = 10;

    final Function<Shard, ItemKey> keys;

    private final Engine engine;

    Groups(Engine engine) {
        super(
                engine.objects(),
                GroupStructure.TYPE,
                TYPE_CODE,
                engine.directory(GroupStructure.TYPE, CpObjects::decode));
        this.engine = engine;
        keys = ItemKey.byShard(engine.store());
    }

    Group named(String name) {
        return get(new NameKey().set(name));
    }

    @Override
    protected Group create(StoredObject.Identity identity, BlockSettings settings) {
        return new Group(engine, identity, settings, keys);
    }

    @Override
    protected boolean reconfigure(Group group, BlockSettings settings) {
        group.block = settings.block();
        return false;
    }

    @Override
    protected void ownerChanged(int partition) {
        all().stream().filter(group -> group.partition == partition).forEach(Group::forgetHeartbeats);
    }
}
