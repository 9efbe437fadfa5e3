package orielcdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// filePrices are S3's list prices in us-east-1.
const filePrices = "Files have no fixed cost: $0.023 a GB-month until they expire, $0.005 a thousand writes, and $0.09 a GB downloaded."

// addFilesBucket adds the bucket of uploads and published files. A presigned URL has the permissions of the
// function that signed it, so the grants also cover the browser's requests.
func (s *Stack) addFilesBucket() {
	if !s.app.NeedsFilesBucket() {
		return
	}
	hasStores := len(s.app.FileStores) > 0
	s.FilesBucket = s.newBucket("Files")
	s.allowBucket(s.FilesBucket)
	// Every rule is present, since an earlier deployment may have stored either kind of file.
	addExpiration := func(prefix string, days int) {
		s.FilesBucket.AddLifecycleRule(&awss3.LifecycleRule{
			Prefix: &prefix, Expiration: awscdk.Duration_Days(jsii.Number(days)), AbortIncompleteMultipartUploadAfter: awscdk.Duration_Days(jsii.Number(1)),
		})
	}
	addExpiration(layout.UploadsPrefix, layout.UploadDays)
	for _, days := range layout.ListRetentionDays() {
		addExpiration(layout.FormatRetentionPrefix(days), days)
	}

	var methods []awss3.HttpMethods
	var writablePrefixes []string
	if s.app.HasUploads {
		methods = append(methods, awss3.HttpMethods_PUT)
		writablePrefixes = append(writablePrefixes, layout.UploadsPrefix)
	}
	if hasStores {
		methods = append(methods, awss3.HttpMethods_GET, awss3.HttpMethods_HEAD)
		writablePrefixes = append(writablePrefixes, layout.PublishedPrefix)
	}
	// Each host gives views its own origins, some of them opaque. The signature is the access control.
	s.FilesBucket.AddCorsRule(&awss3.CorsRule{AllowedMethods: &methods, AllowedOrigins: jsii.Strings("*"), AllowedHeaders: jsii.Strings("*")})

	for _, function := range s.ToolFunctions {
		function.AddEnvironment(jsii.String(env.FilesBucket), s.FilesBucket.BucketName(), nil)
		grantObjects(function, s.FilesBucket, "*", "s3:GetObject", "s3:DeleteObject")
		for _, prefix := range writablePrefixes {
			function.AddToRolePolicy(newAllowStatement(s.FilesBucket.ArnForObjects(jsii.String(prefix+"*")), "s3:PutObject", "s3:AbortMultipartUpload"))
		}
	}
	// This function needs only the name, for the views' CSP.
	s.function(route.Resources).AddEnvironment(jsii.String(env.FilesBucket), s.FilesBucket.BucketName(), nil)
}
