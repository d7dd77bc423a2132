"""Tables, sentences and figures in; terminal text, notebook output, report, paper and queue out."""
