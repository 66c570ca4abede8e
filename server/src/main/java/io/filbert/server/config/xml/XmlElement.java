package io.filbert.server.config.xml;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An element, without namespaces.
 *
 * @param line where its start tag ends, counted from 1
 * @param text its own text, without the space around it
 */
record XmlElement(String name, int line, Map<String, String> attributes, String text, List<XmlElement> children) {

    XmlElement without(String attribute) {
        Map<String, String> others = new LinkedHashMap<>(attributes);
        others.remove(attribute);
        return new XmlElement(name, line, others, text, children);
    }

    XmlElement withText(String other) {
        return new XmlElement(name, line, attributes, other, children);
    }

    boolean isOnlyText() {
        return attributes.isEmpty() && children.isEmpty();
    }

    /** Turns a child that has only text into an attribute. */
    XmlElement withAsAttribute(String childName) {
        Map<String, String> more = new LinkedHashMap<>(attributes);
        List<XmlElement> others = new ArrayList<>(children);
        children.stream()
                .filter(child -> child.name.equals(childName))
                .findFirst()
                .ifPresent(child -> {
                    more.put(childName, child.text);
                    others.remove(child);
                });
        return new XmlElement(name, line, more, text, others);
    }
}
