package model

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"taidiff/cases/wire"
)

// The sizes of a vector are those of each vendor's usual model, unless the request gives one.
const (
	openAIDimensions = 1536
	geminiDimensions = 3072
	ollamaDimensions = 768

	maxDimensions      = 4096
	maxEmbeddingInputs = 2048
)

func hashText(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}

// embed returns a vector of length 1. Texts that share words lie close together, so that a search finds something.
// A little noise from the whole text keeps different texts from tying, as they would not with a real model.
func embed(text string, dimensions int) []float32 {
	noise := rand.NewPCG(hashText(text), 0)
	sums := make([]int64, dimensions)
	for i := range sums {
		sums[i] = int64(noise.Uint64()%32)*2 - 31 // It is odd, so the vector is never zero.
	}
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		sums[hashText(word)%uint64(dimensions)] += 2000
	}
	length := 0.0
	for _, sum := range sums {
		length += float64(float64(sum) * float64(sum)) // The conversion forbids a fused multiply-add.
	}
	vector := make([]float32, dimensions)
	for i, sum := range sums {
		vector[i] = float32(float64(sum) / math.Sqrt(length))
	}
	return vector
}

// vectorText writes each number in full, so that it is the same number as in vectorBase64.
func vectorText(vector []float32) jsonText {
	numbers := make([]jsonText, len(vector))
	for i, x := range vector {
		numbers[i] = jsonText(strconv.FormatFloat(float64(x), 'g', -1, 64))
	}
	return array(numbers...)
}

func vectorBase64(vector []float32) string {
	var data []byte
	for _, x := range vector {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return base64.StdEncoding.EncodeToString(data)
}

// embedAll embeds an input, which is a text, a list of token numbers, or a list of either.
func embedAll(input, wantedSize wire.Value, usualSize int) ([][]float32, error) {
	dimensions := usualSize
	if wantedSize != nil {
		dimensions, _ = strconv.Atoi(fmt.Sprint(wantedSize))
	}
	inputs, isList := input.(wire.Array)
	if !isList || len(inputs) > 0 && isInt(inputs[0]) {
		inputs = wire.Array{input}
	}
	switch {
	case input == nil:
		return nil, errors.New("the request has no input")
	case dimensions < 1 || dimensions > maxDimensions:
		return nil, fmt.Errorf("the dimensions must be from 1 to %d", maxDimensions)
	case len(inputs) > maxEmbeddingInputs:
		return nil, fmt.Errorf("the request has more than %d inputs", maxEmbeddingInputs)
	}
	vectors := make([][]float32, len(inputs))
	for i, item := range inputs {
		vectors[i] = embed(fmt.Sprint(item), dimensions)
	}
	return vectors, nil
}

func isInt(v wire.Value) bool {
	_, ok := v.(wire.Int)
	return ok
}

func embedOpenAI(c startupCall) (jsonText, error) {
	input := c.fields.Get("input")
	vectors, err := embedAll(input, c.fields.Get("dimensions"), openAIDimensions)
	var data []jsonText
	for i, vector := range vectors {
		var numbers any
		if stringField(c.fields, "encoding_format") == "base64" {
			numbers = vectorBase64(vector)
		} else {
			numbers = vectorText(vector)
		}
		data = append(data, object("object", "embedding", "index", i, "embedding", numbers))
	}
	usage := object("prompt_tokens", countTokens(input), "total_tokens", countTokens(input))
	return object("object", "list", "data", data, "model", stringField(c.fields, "model"), "usage", usage), err
}

func embedOllama(c startupCall) (jsonText, error) {
	input := c.fields.Get("input")
	if input == nil { // This only loads the model.
		input = wire.Array{}
	}
	vectors, err := embedAll(input, c.fields.Get("dimensions"), ollamaDimensions)
	var all []jsonText
	for _, vector := range vectors {
		all = append(all, vectorText(vector))
	}
	model := stringField(c.fields, "model")
	return object("model", model, "embeddings", all, "prompt_eval_count", countTokens(input)), err
}

func embedOllamaPrompt(c startupCall) (jsonText, error) {
	return object("embedding", vectorText(embed(stringField(c.fields, "prompt"), ollamaDimensions))), nil
}

func geminiEmbedding(request wire.Value) (jsonText, error) {
	text := contentText(geminiList(field(field(request, "content"), "parts")))
	vectors, err := embedAll(text, geminiField(request, "output_dimensionality"), geminiDimensions)
	if err != nil {
		return "", err
	}
	return object("values", vectorText(vectors[0])), nil
}

func embedGemini(c startupCall) (jsonText, error) {
	embedding, err := geminiEmbedding(c.fields)
	return object("embedding", embedding), err
}

func embedGeminiBatch(c startupCall) (jsonText, error) {
	const maxRequests = 100
	requests := geminiList(c.fields.Get("requests"))
	if len(requests) > maxRequests {
		return "", fmt.Errorf("at most %d requests can be in one batch", maxRequests)
	}
	var all []jsonText
	for _, request := range requests {
		embedding, err := geminiEmbedding(request)
		if err != nil {
			return "", err
		}
		all = append(all, embedding)
	}
	return object("embeddings", all), nil
}
