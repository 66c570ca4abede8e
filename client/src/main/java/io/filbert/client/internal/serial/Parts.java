package io.filbert.client.internal.serial;

import static java.util.Objects.requireNonNull;

import io.filbert.client.serialization.SerializationException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objenesis.ObjenesisHelper;

/** The components of a record, or the fields of a plain class and its superclasses. It reads them, and makes objects of them. */
final class Parts {
    /** One of them. */
    record Part(String name, Class<?> type, Type genericType) {}

    final List<Part> all = new ArrayList<>();

    private final Class<?> type;

    // A record has the first, and a class the second.
    private final List<Method> accessors = new ArrayList<>();
    private final List<Field> fields = new ArrayList<>();

    /** Null for a class that has none without parameters. */
    private final @Nullable Constructor<?> constructor;

    Parts(Class<?> type) {
        this.type = type;
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) {
                all.add(new Part(component.getName(), component.getType(), component.getGenericType()));
                accessors.add(accessible(component.getAccessor()));
            }
        } else {
            for (Class<?> each = type; each != null && each != Object.class; each = each.getSuperclass()) {
                if (!isApplications(each)) {
                    throw new SerializationException("Compact cannot hold a " + type.getName() + ", which extends "
                            + each.getName() + "; give the builder a serializer for it");
                }
                addFieldsOf(each);
            }
        }
        Class<?>[] parameters =
                type.isRecord() ? all.stream().map(Part::type).toArray(Class<?>[]::new) : new Class<?>[0];
        constructor = Arrays.stream(type.getDeclaredConstructors())
                .filter(each -> Arrays.equals(each.getParameterTypes(), parameters))
                .findAny()
                .map(Parts::accessible)
                .orElse(null);
    }

    /** Whether it is a class or an interface that is not the JDK's. */
    static boolean isApplications(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader != null
                && !loader.equals(ClassLoader.getPlatformClassLoader())
                && !type.isArray()
                && !type.isHidden();
    }

    @Nullable
    Object get(Object object, int part) {
        try {
            return type.isRecord()
                    ? accessors.get(part).invoke(object)
                    : fields.get(part).get(object);
        } catch (ReflectiveOperationException e) {
            throw new SerializationException(
                    "Cannot read the field " + all.get(part).name + " of " + type.getName(), e);
        }
    }

    Object make(@Nullable Object[] values) {
        try {
            if (type.isRecord()) {
                return requireNonNull(constructor).newInstance(values);
            }
            Object object = constructor != null ? constructor.newInstance() : ObjenesisHelper.newInstance(type);
            for (int i = 0; i < values.length; i++) {
                fields.get(i).set(object, values[i]);
            }
            return object;
        } catch (ReflectiveOperationException e) {
            throw new SerializationException(
                    "The constructor of " + type.getName() + " has failed: " + e.getCause(), e);
        }
    }

    private void addFieldsOf(Class<?> declaring) {
        for (Field field : declaring.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) || Modifier.isTransient(field.getModifiers())) {
                continue;
            }
            if (field.isSynthetic() || all.stream().anyMatch(part -> part.name.equals(field.getName()))) {
                throw new SerializationException("Compact cannot hold a " + type.getName() + ", since its field "
                        + field.getName() + " belongs to an inner class, or has the name of another");
            }
            all.add(new Part(field.getName(), field.getType(), field.getGenericType()));
            fields.add(accessible(field));
        }
    }

    private static <T extends AccessibleObject> T accessible(T member) {
        member.setAccessible(true);
        return member;
    }
}
