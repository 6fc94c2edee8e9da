"""Times Presidio. It speaks the line protocol that driver.js describes."""

import json
import sys
import time

import spacy
import tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine
from presidio_anonymizer import AnonymizerEngine

ENTITIES = ["EMAIL_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD", "IBAN_CODE", "US_SSN", "IP_ADDRESS"]

# Left alone, the email recognizer downloads a list of suffixes.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)

# A tokenizer with no model: none of these types needs one, and it would only slow Presidio down.
nlp_engine = SpacyNlpEngine()
nlp_engine.nlp = {"en": spacy.blank("en")}
analyzer = AnalyzerEngine(nlp_engine=nlp_engine)
anonymizer = AnonymizerEngine()

samples = []
for line in sys.stdin:
    request = json.loads(line)
    if "samples" in request:
        samples = request["samples"]
        print("null", flush=True)
        continue
    start = time.perf_counter()
    for index in range(request["first"], request["first"] + request["count"]):
        text = samples[index % len(samples)]
        output = anonymizer.anonymize(text, analyzer.analyze(text, "en", ENTITIES)).text
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "units": request["count"], "output": output}), flush=True)
