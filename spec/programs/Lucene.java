// jars: ../maven-repo/org/apache/lucene/lucene-core/8.x/lucene-core-8.x
// jars: ../maven-repo/org/apache/lucene/lucene-queryparser/8.x/lucene-queryparser-8.x
package programs;

import static support.Show.show;

import java.nio.file.Path;
import java.util.Random;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;

/** Lucene writes and merges an index, then searches it through mapped files. */
public class Lucene {
    static final String[] SYLLABLES = {"ka", "lo", "mi", "ne", "ru", "sa", "to", "vi"};

    static Document document(int id, Random random) {
        StringBuilder text = new StringBuilder();
        for (int word = 0; word < 40; word++) {
            for (int n = 1 + random.nextInt(3); n > 0; n--) text.append(SYLLABLES[random.nextInt(SYLLABLES.length)]);
            text.append(' ');
        }
        Document document = new Document();
        document.add(new StringField("id", "doc" + id, Field.Store.YES));
        document.add(new IntPoint("year", 1900 + id % 120));
        document.add(new TextField("text", text.toString(), Field.Store.YES));
        return document;
    }

    static void search(IndexSearcher searcher, Query query) throws Exception {
        show(query.toString(), searcher.count(query));
        for (ScoreDoc hit : searcher.search(query, 3).scoreDocs) show("  hit", searcher.doc(hit.doc).get("id"), hit.score);
    }

    public static void main(String[] args) throws Exception {
        try (Directory directory = new MMapDirectory(Path.of("index"))) {
            IndexWriterConfig config = new IndexWriterConfig(new StandardAnalyzer())
                .setMaxBufferedDocs(200).setMergePolicy(new LogDocMergePolicy());
            try (IndexWriter writer = new IndexWriter(directory, config)) {
                Random random = new Random(11);
                for (int id = 0; id < 600; id++) writer.addDocument(document(id, random));
                writer.deleteDocuments(new Term("id", "doc3"));
                writer.forceMerge(1);
            }
            try (DirectoryReader reader = DirectoryReader.open(directory)) {
                IndexSearcher searcher = new IndexSearcher(reader);
                QueryParser parser = new QueryParser("text", new StandardAnalyzer());
                for (String query : new String[] {"kalo", "+mine -ru", "\"ka lo\"~2", "sato*", "kalomi~1"}) {
                    search(searcher, parser.parse(query));
                }
                search(searcher, IntPoint.newRangeQuery("year", 1950, 1959));
            }
        }
    }
}
