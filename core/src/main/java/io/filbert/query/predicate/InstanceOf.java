package io.filbert.query.predicate;

import io.filbert.protocol.TypeId;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.UserCode;
import java.lang.reflect.Modifier;
import java.util.BitSet;

/** Whether a value has a class or supertype of this name. The name is only compared, and no class is loaded for it. */
final class InstanceOf implements Node {
    private static final String JSON_CLASS = "com.hazelcast.core.HazelcastJsonValue";
    private static final String RECORD_CLASS = "com.hazelcast.nio.serialization.genericrecord.GenericRecord";
    private static final String PORTABLE_CLASS = "com.hazelcast.nio.serialization.Portable";

    private final String className;

    /** By negated type id: the types for which the answer is known without user code, and those for which it is yes. */
    private final BitSet decided = new BitSet();

    private final BitSet matching = new BitSet();
    private final boolean isFinal;

    InstanceOf(String className) {
        this.className = className;
        TypeId.CLASSES.forEach((id, type) -> decide(id, UserCode.isOrExtends(type, className)));
        isFinal = className.equals(JSON_CLASS)
                || TypeId.CLASSES.values().stream()
                        .anyMatch(type -> type.getName().equals(className)
                                && !type.isArray()
                                && Modifier.isFinal(type.getModifiers()));
        decide(TypeId.JSON, className.equals(JSON_CLASS) || className.equals(Comparable.class.getName()));
        if (className.startsWith("java.") || className.equals(RECORD_CLASS) || className.equals(PORTABLE_CLASS)) {
            decide(TypeId.COMPACT, className.equals(RECORD_CLASS));
            decide(TypeId.PORTABLE, !className.startsWith("java."));
        }
    }

    @Override
    public boolean test(EntryReader reader) {
        int type = reader.valueType();
        if (type == TypeId.NULL || className.equals("java.lang.Object")) {
            return type != TypeId.NULL;
        }
        if (type < 0 && type >= TypeId.JSON && decided.get(-type)) {
            return matching.get(-type);
        }
        return !isFinal && reader.userCode().isInstance(reader.copy(false), className);
    }

    private void decide(int type, boolean matches) {
        decided.set(-type);
        matching.set(-type, matches);
    }
}
