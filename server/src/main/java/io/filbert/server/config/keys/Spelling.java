package io.filbert.server.config.keys;

import java.util.Collection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds the word that a typo stands for. */
public final class Spelling {
    private Spelling() {}

    /** The closest word, if it is within {@code maxEdits}. Letter case, dashes and underscores cost nothing. */
    public static @Nullable String closest(String typed, Collection<String> words, int maxEdits) {
        String plain = plain(typed);
        String best = null;
        int bestEdits = maxEdits + 1;
        for (String word : words) {
            String candidate = plain(word);
            if (Math.abs(candidate.length() - plain.length()) < bestEdits) {
                int edits = edits(plain, candidate);
                if (edits < bestEdits) {
                    best = word;
                    bestEdits = edits;
                }
            }
        }
        return best;
    }

    /** The closest word, allowing more edits in longer words. */
    public static @Nullable String closest(String typed, Collection<String> words) {
        return closest(typed, words, Math.min(3, 1 + typed.length() / 4));
    }

    /** The word in lower case, without dashes and underscores. */
    public static String plain(String word) {
        return word.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
    }

    /** Levenshtein's distance. */
    private static int edits(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
