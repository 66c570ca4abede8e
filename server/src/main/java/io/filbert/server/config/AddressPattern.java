package io.filbert.server.config;

import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.regex.Pattern;

/** An IP address, or a range of IPv4 addresses such as {@code 10.3.*.4-18}. */
public final class AddressPattern {
    private static final String OCTET = "(\\*|\\d{1,3}(-\\d{1,3})?)";
    private static final Pattern IPV4_PATTERN = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
    private static final Pattern IPV6_LITERAL = Pattern.compile("[0-9a-fA-F.]*:[0-9a-fA-F:.]+");

    private AddressPattern() {}

    public static boolean isValid(String text) {
        return IPV4_PATTERN.matcher(text).matches()
                || IPV6_LITERAL.matcher(text).matches();
    }

    /** Returns the text if it is valid. */
    public static String check(String text) {
        if (!isValid(text)) {
            throw new BadValue(
                    "'" + text + "' is not an IP address; write one such as 10.3.0.7, 10.3.*.* or 10.3.0.4-18");
        }
        return text;
    }

    /** The pattern must be valid. */
    public static boolean matches(String pattern, InetAddress address) {
        if (pattern.contains(":")) {
            return address.equals(NetUtil.createInetAddressFromIpAddressString(pattern));
        }
        if (!(address instanceof Inet4Address)) {
            return false;
        }
        String[] octets = pattern.split("\\.", -1);
        for (int i = 0; i < octets.length; i++) {
            String[] range = (octets[i].equals("*") ? "0-255" : octets[i]).split("-", -1);
            int octet = Byte.toUnsignedInt(address.getAddress()[i]);
            if (octet < Integer.parseInt(range[0]) || octet > Integer.parseInt(range[range.length - 1])) {
                return false;
            }
        }
        return true;
    }
}
