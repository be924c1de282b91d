"""Word segmentation: the sampler, segmentations over a bounded lexicon, and decoding new text."""

from gramzoo.structures.segmentation.characters import Characters, spell_words
from gramzoo.structures.segmentation.lexicon import candidate_words, segmentations
from gramzoo.structures.segmentation.sampler import WordSampler
from gramzoo.structures.segmentation.segmenter import WordDecoder, WordModel

__all__ = ["Characters", "WordDecoder", "WordModel", "WordSampler", "candidate_words", "segmentations", "spell_words"]
