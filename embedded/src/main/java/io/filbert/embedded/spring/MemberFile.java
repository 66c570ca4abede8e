package io.filbert.embedded.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.core.io.Resource;
import org.springframework.core.io.ResourceLoader;

/** Looks for a member's file where Spring Boot would, and for Filbert's own names before Hazelcast's. */
final class MemberFile {
    private static final List<String> NAMES =
            List.of("filbert.yaml", "filbert.yml", "hazelcast.xml", "hazelcast.yaml", "hazelcast.yml");
    private static final List<String> CLIENT_NAMES =
            List.of("hazelcast-client.xml", "hazelcast-client.yaml", "hazelcast-client.yml");
    private static final Pattern CLIENT_ROOT =
            Pattern.compile("(?m)^[\"']?hazelcast-client\\S*:|<hazelcast-client[\\s>/-]");
    private static final int MAX_BYTES = 1 << 20;

    private final Environment environment;
    private final ResourceLoader resources;

    MemberFile(Environment environment, ResourceLoader resources) {
        this.environment = environment;
        this.resources = resources;
    }

    /** Whether the application is a client of members elsewhere. Spring Boot prefers that too. */
    boolean isForClient() {
        Resource named = named();
        if (named != null) {
            try (InputStream in = named.getInputStream()) {
                return CLIENT_ROOT
                        .matcher(new String(in.readNBytes(MAX_BYTES), UTF_8))
                        .find();
            } catch (IOException unreadable) {
                return false; // The member's start will say so.
            }
        }
        return System.getProperty("hazelcast.client.config") != null || firstOf(CLIENT_NAMES) != null;
    }

    @Nullable
    Resource find() {
        Resource named = named();
        if (named != null) {
            return named;
        }
        String property = System.getProperty("hazelcast.config");
        return property == null
                ? firstOf(NAMES)
                : resources.getResource(property.startsWith("classpath:") ? property : "file:" + property);
    }

    private @Nullable Resource named() {
        String location = environment.getProperty("spring.hazelcast.config", "");
        if (location.isBlank()) {
            return null;
        }
        Resource resource = resources.getResource(location);
        return resource.exists() || location.contains(":") ? resource : resources.getResource("classpath:" + location);
    }

    private @Nullable Resource firstOf(List<String> names) {
        return names.stream()
                .flatMap(name -> Stream.of("file:./" + name, "classpath:/" + name))
                .map(resources::getResource)
                .filter(Resource::exists)
                .findFirst()
                .orElse(null);
    }
}
