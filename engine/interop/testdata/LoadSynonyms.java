import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.analysis.synonym.SynonymGraphFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/** Loads the synonym file on standard input, and prints the tokens that each argument expands to. */
public class LoadSynonyms {
  public static void main(String[] args) throws Exception {
    Analyzer analyzer = args[0].equals("standard") ? new StandardAnalyzer() : new WhitespaceAnalyzer();
    SolrSynonymParser parser = new SolrSynonymParser(true, true, analyzer);
    parser.parse(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var map = parser.build();
    for (int i = 1; i < args.length; i++) {
      try (TokenStream tokens = new SynonymGraphFilter(analyzer.tokenStream("", args[i]), map, false)) {
        CharTermAttribute term = tokens.addAttribute(CharTermAttribute.class);
        tokens.reset();
        while (tokens.incrementToken()) {
          System.out.print(term + " ");
        }
        tokens.end();
      }
    }
  }
}
