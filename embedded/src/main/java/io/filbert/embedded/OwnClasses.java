package io.filbert.embedded;

import java.net.URL;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells the application's own classes from those of its libraries, where the known attacks on deserialization begin. No
 * class is loaded for that. Thread-safe.
 */
final class OwnClasses implements Predicate<String> {
    private static final String API = OwnClasses.class.getPackageName();

    private final ClassLoader loader;
    private final List<String> prefixes;

    /** The start of the URLs of the caller's own classes. Its jar may hold libraries too, so the package counts as well. */
    private final @Nullable String callersPlace;

    /** Only names of classes that exist, so clients cannot make it grow. */
    private final Set<String> found = ConcurrentHashMap.newKeySet();

    OwnClasses(ClassLoader loader, Class<?> caller, List<String> prefixes) {
        this.loader = loader;
        this.prefixes = List.copyOf(prefixes);
        callersPlace = placeOf(caller);
    }

    /** The class that has called into this jar. */
    static Class<?> caller() {
        Set<Class<?>> entrances = Set.of(OwnClasses.class, Filbert.class, FilbertBuilder.class);
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.<Class<?>>map(StackWalker.StackFrame::getDeclaringClass)
                        .filter(type ->
                                !entrances.contains(type) && !type.getName().equals(API + ".EmbeddedHazelcast"))
                        .findFirst()
                        .orElse(OwnClasses.class));
    }

    @Override
    public boolean test(String className) {
        if (found.contains(className) || prefixes.stream().anyMatch(className::startsWith)) {
            return true;
        }
        URL place = loader.getResource(fileOf(className));
        boolean own = place != null
                && (place.getProtocol().equals("file")
                        || (callersPlace != null && place.toString().startsWith(callersPlace)));
        if (own && !className.contains("..") && !className.contains("/")) {
            found.add(className);
        }
        return own;
    }

    /** For {@code com.example.shop.Main} in {@code shop.jar}, that is {@code jar:file:/shop.jar!/com/example/}. */
    private @Nullable String placeOf(Class<?> caller) {
        String file = fileOf(caller.getName());
        URL url = caller.getClassLoader() == null || caller.getName().startsWith(API) ? null : loader.getResource(file);
        if (url == null || !url.toString().endsWith(file)) {
            return null;
        }
        String jar = url.toString().substring(0, url.toString().length() - file.length());
        String domain = file.replaceFirst("^((?:[^/]+/){0,2}).*", "$1");
        return jar + (domain.isEmpty() ? caller.getNestHost().getName() : domain);
    }

    private static String fileOf(String className) {
        return className.replace('.', '/') + ".class";
    }
}
