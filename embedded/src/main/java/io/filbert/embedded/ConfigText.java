package io.filbert.embedded;

import com.hazelcast.config.Config;
import com.hazelcast.config.ConfigXmlGenerator;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/**
 * Turns a {@link Config} into the file that its author would have written, so that it is checked and refused as one.
 * Hazelcast writes every default out too, and those sections are removed again.
 */
final class ConfigText {
    private ConfigText() {}

    static String of(Config config) {
        // The text would name only the class, and another object of it would get the events.
        config.getMapConfigs().forEach((name, map) -> {
            if (map.getEntryListenerConfigs().stream().anyMatch(listener -> listener.getImplementation() != null)) {
                throw new StartException(
                        "Config: map." + name
                                + ".entry-listeners: a listener cannot be an object; name its class, or add it to the instance");
            }
        });
        try {
            Node given = parse(config);
            removeDefaults(given, parse(new Config()));
            StringWriter text = new StringWriter();
            TransformerFactory.newDefaultInstance()
                    .newTransformer()
                    .transform(new DOMSource(given), new StreamResult(text));
            return className(text.toString());
        } catch (IOException | SAXException | ParserConfigurationException | TransformerException e) {
            throw new StartException(e);
        }
    }

    /** Without a lambda's number, which differs from one JVM to the next, while all members must have the same settings. */
    static String className(String text) {
        return text.replaceAll("\\$\\$Lambda[$/][0-9a-fx$/]*", "\\$\\$Lambda");
    }

    private static Node parse(Config config) throws IOException, SAXException, ParserConfigurationException {
        String xml = new ConfigXmlGenerator(/* formatted= */ false, /* maskSensitiveFields= */ false).generate(config);
        return DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(xml)))
                .getDocumentElement();
    }

    private static void removeDefaults(Node given, Node defaults) {
        for (Node section : childrenOf(given)) {
            for (Node usual : childrenOf(defaults)) {
                if (section.isEqualNode(usual)) {
                    given.removeChild(section);
                    break;
                }
                if (section.getNodeName().equals("network")
                        && usual.getNodeName().equals("network")) {
                    removeDefaults(section, usual);
                }
            }
        }
    }

    private static List<Node> childrenOf(Node parent) {
        NodeList children = parent.getChildNodes();
        return IntStream.range(0, children.getLength()).mapToObj(children::item).toList();
    }
}
